//! Wraps scanlines as an indexed PNG. No filter is used: it would hide the repeats of glyph rows from deflate.

use super::raster::Raster;
use crate::{Error, Result};

/// On a grid, level 5 comes within 2% of level 6's size in two thirds of its time.
pub(super) const GRID_LEVEL: i32 = 5;

/// Proportional type has fewer long repeats to find: level 3 is 5% larger than level 5, and a quarter quicker.
pub(super) const PROPORTIONAL_LEVEL: i32 = 3;

pub(super) fn png(raster: &Raster, width_px: u32, height_px: u32, level: i32) -> Result<Vec<u8>> {
    let mut buffer = vec![0; zlib_rs::compress_bound(raster.scanlines.len())];
    let (deflated, status) =
        zlib_rs::compress_slice(&mut buffer, &raster.scanlines, zlib_rs::DeflateConfig::new(level));
    if status != zlib_rs::ReturnCode::Ok {
        return Err(Error::Internal(format!("deflate gave {status:?}")));
    }
    let mut file = Vec::with_capacity(deflated.len() + 128);
    let mut encoder = png::Encoder::new(&mut file, width_px, height_px);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::from_u8(raster.depth).unwrap_or(png::BitDepth::Eight));
    encoder.set_palette(raster.palette.as_flattened());
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_chunk(png::chunk::IDAT, deflated)?;
        writer.finish()
    });
    written.map_err(|error| Error::Internal(error.to_string()))?;
    Ok(file)
}
