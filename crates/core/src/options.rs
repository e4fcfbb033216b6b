//! What a caller can ask for. `lib/types.ts` documents each field for JavaScript.
#![allow(missing_docs, reason = "the fields mirror lib/types.ts, which documents them once")]

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Model {
    pub id: String,
    pub api: Option<String>,
    pub provider: Option<String>,
    pub input: Option<Vec<String>>,
    pub input_limits: Option<InputLimits>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InputLimits {
    pub max_request_bytes: Option<u64>,
    pub images: Option<ImageLimits>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ImageLimits {
    pub max_per_request: Option<u64>,
    pub max_per_message: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Route {
    pub max_images: Option<u64>,
    pub max_edge: Option<u64>,
    pub frame_tokens: Option<u32>,
    pub detail: Option<Detail>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Detail {
    Auto,
    High,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Budget {
    pub tokens: Option<u64>,
    pub frames: Option<u64>,
    pub bytes: Option<u64>,
    pub text: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Caps {
    pub result: Option<usize>,
    pub argument: Option<usize>,
    pub call: Option<usize>,
    pub head_ratio: Option<f64>,
}

/// Everything that decides what a plan looks like. A checkpoint records it, so it holds no secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Options {
    pub model: Option<Model>,
    /// `"auto"`, a name, or a [`crate::Shape`].
    pub shape: Option<Value>,
    pub frame_size: Option<u32>,
    pub route: Option<Route>,
    pub budget: Option<Budget>,
    pub include_thinking: Option<bool>,
    pub dim_tool_results: Option<bool>,
    pub fold: Option<bool>,
    pub caps: Option<Caps>,
    pub cwd: Option<String>,
    pub recall_tool: Option<String>,
}

impl Options {
    /// Fills what is left out from earlier options. A shape, size or route chosen for one model never passes to another.
    pub fn or(self, earlier: &Self) -> Self {
        let earlier = earlier.clone();
        let name = |model: &Model| (model.id.clone(), model.provider.clone());
        let is_same = self.model.as_ref().map(name) == earlier.model.as_ref().map(name);
        let restates = self.shape.is_some() || self.frame_size.is_some() || self.route.is_some();
        let keeps = self.model.is_none() || (is_same && !restates);
        let reader = if keeps { earlier.clone() } else { Self::default() };
        Self {
            model: self.model.or(reader.model),
            shape: self.shape.or(reader.shape),
            frame_size: self.frame_size.or(reader.frame_size),
            route: self.route.or(reader.route),
            budget: self.budget.or(earlier.budget),
            include_thinking: self.include_thinking.or(earlier.include_thinking),
            dim_tool_results: self.dim_tool_results.or(earlier.dim_tool_results),
            fold: self.fold.or(earlier.fold),
            caps: self.caps.or(earlier.caps),
            cwd: self.cwd.or(earlier.cwd),
            recall_tool: self.recall_tool.or(earlier.recall_tool),
        }
    }
}
