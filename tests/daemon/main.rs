//! The real binary on the simulated phone, as a client sees it. One file for each feature.
#![cfg(unix)]

mod support;

mod alerts;
mod app_limits;
mod apps;
mod arguments;
mod authority;
mod bridge;
mod browser;
mod connect;
mod console;
mod controls;
mod crashes;
mod device;
mod doctor;
mod files;
mod flows;
mod guard;
mod input;
mod launchers;
mod lifecycle;
mod logs;
mod manage;
mod maps;
mod messaging;
mod options;
mod outline;
mod pairing;
mod personal;
mod platform;
mod policy;
mod relay;
mod resources;
mod screen;
mod screenshot;
mod sensors;
mod service;
mod shell;
mod steps;
mod stored;
mod tls;
mod transports;
mod typing;
mod web;
mod worker;
