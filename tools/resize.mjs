import sharp from "sharp";

/** Resamples a PNG by a factor, as a provider does with an image that is too large for its model. */
export async function resize(png, factor) {
  if (factor === 1) return png;
  const { width } = await sharp(png).metadata();
  return sharp(png)
    .resize(Math.round(width * factor))
    .png({ compressionLevel: 1 })
    .toBuffer();
}
