//! The commands that compute. Each is a file here with its `Options`, and a line in the list.

use crate::command::Command;

macro_rules! commands {
    ($($file:ident,)*) => {
        $(mod $file;)*

        pub(crate) const COMMANDS: &[Command] = &[$(Command::of::<$file::Options>(),)*];
    };
}

// In the order of the help.
commands! {
    sequence,
    table,
    stats,
    period,
    quotient,
    compare,
    count,
    nim,
    solve,
    mum_solve,
    mum_positions,
    verify,
    survey,
    games,
    info,
}
