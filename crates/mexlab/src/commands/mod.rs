//! One file for each command: its options, and the task that they make.

pub(crate) mod compare;
pub(crate) mod info;
pub(crate) mod mum_positions;
pub(crate) mod mum_solve;
pub(crate) mod nim;
pub(crate) mod period;
pub(crate) mod sequence;
pub(crate) mod solve;
pub(crate) mod stats;
pub(crate) mod survey;
pub(crate) mod verify;

pub(crate) mod game;
pub(crate) mod show;
