//! Who reads the frames. Shape and price follow the model's id; limits follow the route.

mod price;
mod profiles;
mod routes;

use serde_json::{Value, json};

pub use self::price::Weight;
use self::profiles::Profile;
use crate::options::{Detail, Options};
use crate::shape::{Font, MAX_EDGE_PX, SHAPES, Shape};
use crate::{Error, Result, require};

/// The month of the newest provider documents behind the tables.
const AS_OF: &str = "2026-12";

/// A model on a route, with the caller's choices applied.
#[derive(Clone, Debug)]
pub struct Reader {
    profile: Profile,
    route: routes::Limits,
    /// Whether the shape was left to us.
    auto: bool,
    /// The caller's price for a full frame.
    frame_price: Option<u32>,
    pub(crate) shape: Shape,
    /// The width and largest height of a frame.
    pub(crate) edge_px: u32,
    pub(crate) vision: bool,
}

fn named(name: &str) -> Result<Shape> {
    Shape::named(name).ok_or_else(|| {
        let names = SHAPES.map(|(name, _)| name).join(", ");
        Error::InvalidArgument(format!("shape {name:?} is unknown; give auto, a shape object, or one of {names}"))
    })
}

impl Reader {
    /// Looks the model up, and checks the shape and size against it.
    pub fn resolve(options: &Options) -> Result<Self> {
        let model = options.model.clone().unwrap_or_default();
        let route = options.route.unwrap_or_default();
        let mut profile = profiles::lookup(&model);
        if route.detail == Some(Detail::High) {
            profile.price = profile.price.at_high_detail();
        }
        let chosen = match &options.shape {
            None => None,
            Some(Value::String(name)) => (name != "auto").then(|| named(name)).transpose()?,
            Some(shape) => Some(
                serde_json::from_value(shape.clone())
                    .map_err(|error| Error::InvalidArgument(format!("shape: {error}")))?,
            ),
        };
        let shape: Shape = chosen.map_or_else(|| named(profile.shape), Ok)?;
        shape.check()?;

        // Small type was read well on pages of about 1.2 megapixels, and badly on larger ones.
        let usual_px = if shape.size.is_some_and(|size| size < 12.0) { 1092 } else { profile.edge_px };
        let asked_px = options.frame_size.or(shape.width).unwrap_or(usual_px);
        require!((1..=MAX_EDGE_PX).contains(&asked_px), "the frame size is {asked_px}; give 256 to {MAX_EDGE_PX}");
        let edge_px = u64::from(asked_px.min(profile.max_edge_px)).min(route.max_edge.unwrap_or(u64::MAX)) as u32;
        let edge_px = edge_px - edge_px % profile.price.step_px();
        require!(edge_px >= 256 - profile.price.step_px(), "the frame size is {edge_px}; give 256 to {MAX_EDGE_PX}");
        require!(route.frame_tokens != Some(0), "route.frameTokens is 0; give the price of a full frame");
        Ok(Self {
            route: routes::lookup(&model, &route),
            auto: chosen.is_none(),
            frame_price: route.frame_tokens,
            vision: model.input.is_none_or(|kinds| kinds.iter().any(|kind| kind == "image")),
            profile,
            shape,
            edge_px,
        })
    }

    /// A Latin grid gives a CJK glyph more paper than it can use, so `auto` moves such text to the Unicode grid.
    pub(crate) fn for_script(mut self, cjk_heavy: bool) -> Self {
        if self.auto && cjk_heavy && self.shape.font == Font::Fixed8x13 {
            self.shape = Shape::named("silver16-bw").unwrap_or(self.shape);
            self.profile.dense = None;
        }
        self
    }

    pub(crate) fn shape_name(&self) -> &'static str {
        SHAPES.iter().find(|(_, shape)| *shape == self.shape).map_or("custom", |(name, _)| name)
    }

    /// The denser type that this reader takes in the middle pages of a tight plan.
    pub(crate) fn dense_shape(&self) -> Option<Shape> {
        self.profile.dense.filter(|_| self.auto).and_then(Shape::named)
    }

    /// Both sides of a frame are a multiple of this, so that a reader that stretches has nothing to stretch.
    pub(crate) fn step_px(&self) -> u32 {
        self.profile.price.step_px()
    }

    /// Claude refuses requests that replay its thinking as content. On Bedrock it can hide behind a profile's id.
    pub(crate) fn takes_thinking(&self) -> bool {
        let may_be_claude = self.profile.rule == "unknown" && self.route.rule.ends_with("bedrock");
        !self.profile.is_claude() && self.route.rule != "anthropic" && !may_be_claude
    }

    pub(crate) fn is_estimate(&self) -> bool {
        self.profile.estimate && self.frame_price.is_none()
    }

    pub(crate) fn max_images(&self) -> u64 {
        if self.vision { self.route.images } else { 0 }
    }

    pub(crate) fn default_frames(&self) -> u64 {
        self.profile.frames.min(self.max_images())
    }

    pub(crate) fn max_request_bytes(&self) -> Option<u64> {
        self.route.request_bytes
    }

    /// The price of any image, after the provider has resized it.
    pub fn image_tokens(&self, width_px: u32, height_px: u32) -> u64 {
        self.profile.price.tokens(width_px.max(1), height_px.max(1))
    }

    /// The price of one of our frames.
    pub(crate) fn frame_tokens(&self, width_px: u32, height_px: u32) -> u64 {
        let listed = self.image_tokens(width_px, height_px);
        let full = self.image_tokens(self.edge_px, self.edge_px);
        self.frame_price.map_or(listed, |price| (listed * u64::from(price)).div_ceil(full))
    }

    /// The estimated price of text.
    pub fn text_tokens(&self, weight: Weight) -> u64 {
        weight.tokens(self.profile.chars_per_100_tokens)
    }

    /// What `resolveShape` reports.
    pub fn describe(&self) -> Value {
        let mut report = json!({
            "name": self.shape_name(),
            "shape": self.shape,
            "rule": self.profile.rule,
            "routeRule": self.route.rule,
            "asOf": AS_OF,
            "vision": self.vision,
            "width": self.edge_px,
            "height": self.edge_px,
            "frameTokens": self.frame_tokens(self.edge_px, self.edge_px),
            "estimate": self.is_estimate(),
            "charsPerToken": f64::from(self.profile.chars_per_100_tokens) / 100.0,
            "maxImages": self.max_images(),
            "defaultFrames": self.default_frames(),
        });
        if let Some(bytes) = self.route.request_bytes {
            report["maxRequestBytes"] = bytes.into();
        }
        if self.profile.is_claude() {
            report["crowded"] = json!({ "images": 20, "maxEdge": 2000 });
        }
        report
    }
}
