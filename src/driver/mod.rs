//! Looks at the screen and acts on it.

use std::sync::Arc;

use crate::exec::Exec;
use crate::state::Options;

pub struct Driver {
    pub exec: Arc<Exec>,
}

impl Driver {
    pub fn new(exec: Arc<Exec>, _options: &Options) -> Self {
        Self { exec }
    }
}
