//! The tools as MCP shows them, and the one gate that every call passes.

mod catalogue;
mod changes;
pub mod coerce;
mod confirm;
mod gate;
mod instructions;
mod limits;
mod policy;
mod prompts;
mod reference;
mod resources;
mod schema;
mod server;
pub mod timeline;

pub use catalogue::Catalogue;
pub use gate::Gate;
pub use policy::Policy;
pub use reference::reference;
pub use server::Server;
