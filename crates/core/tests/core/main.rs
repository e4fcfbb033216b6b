//! The core's behaviour through its public interface, one module for each kind.

mod budget;
mod drawing;
mod fidelity;
mod folding;
mod forgery;
mod fuzz;
mod harness;
mod readers;
mod roles;
mod sessions;
mod side_text;
