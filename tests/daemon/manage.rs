//! manage.
