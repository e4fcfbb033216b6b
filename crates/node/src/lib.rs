//! The N-API binding. It converts, validates and schedules; `lib/bridge.ts` is its only caller.
//!
//! A call arrives as JSON, which serde checks more strictly than N-API's own conversions do. Failures go back as data.
#![allow(missing_docs, reason = "the napi macros generate undocumented items")]

mod call;
mod reply;

use std::panic::{AssertUnwindSafe, catch_unwind};

use napi::bindgen_prelude::{AsyncTask, Uint8Array};
use napi::{Env, Task};
use napi_derive::napi;
use snapcompact_core::Error;

use crate::reply::Reply;

/// Stops the call that it is passed to.
#[napi]
#[derive(Default)]
pub struct Cancel {
    flag: snapcompact_core::Cancel,
}

#[napi]
impl Cancel {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi]
    pub fn cancel(&self) {
        self.flag.cancel();
    }
}

/// A panic that crossed into the host would end the user's agent.
fn guarded(work: impl FnOnce() -> snapcompact_core::Result<Reply>) -> Reply {
    let outcome = catch_unwind(AssertUnwindSafe(work));
    let panicked = |panic: Box<dyn std::any::Any + Send>| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::Internal(message.unwrap_or("a panic").into()))
    };
    outcome.unwrap_or_else(panicked).unwrap_or_else(|error| Reply::error(&error))
}

pub struct Job {
    request: String,
    input: Vec<Uint8Array>,
    cancel: snapcompact_core::Cancel,
}

#[napi]
impl Task for Job {
    type Output = Reply;
    type JsValue = Reply;

    fn compute(&mut self) -> napi::Result<Reply> {
        let input = self.input.iter().map(|chunk| &**chunk).collect();
        // Entering the pool once spares each parallel step a hand-over between threads.
        Ok(guarded(|| rayon::scope(|_| call::answer(&self.request, input, &self.cancel))))
    }

    fn resolve(&mut self, _: Env, reply: Reply) -> napi::Result<Reply> {
        Ok(reply)
    }
}

/// Answers a request off the JavaScript thread. `input` holds its messages, pages or text.
#[napi]
pub fn run(request: String, input: Vec<Uint8Array>, cancel: &Cancel) -> AsyncTask<Job> {
    AsyncTask::new(Job { request, input, cancel: cancel.flag.clone() })
}

/// Answers a request that only looks something up.
#[napi]
pub fn run_sync(request: String) -> Reply {
    guarded(|| call::answer(&request, Vec::new(), &snapcompact_core::Cancel::default()))
}
