//! Options, tokens and all else that is kept on disk.

mod apps;
#[cfg(unix)]
pub mod audit;
pub mod grant;
mod home;
#[cfg(unix)]
pub mod lock;
#[cfg(unix)]
pub mod marker;
mod options;
#[cfg(unix)]
pub mod pairing;
mod paths;
pub mod pause;
mod restrictions;
pub mod secrets;
#[cfg(unix)]
pub mod tokens;

pub use apps::AppLimits;
pub use home::Home;
pub use options::{Mode, Online, Options, Privilege, Secret};
pub use paths::{Paths, with_home};
pub use restrictions::Restrictions;
