//! A LaTeX `tabular` that needs no package, for `\input`.

use crate::block::{Column, Kind};
use crate::encoder::Spec;
use crate::text::Style;

pub(super) const SPEC: Spec = Spec {
    names: &["latex", "tex"],
    extension: "tex",
    cell_bytes: 8.0,
    objection: |_| None,
    open: |output, columns, _| Ok(style(columns).encoder(output)),
};

fn style(columns: &[Column]) -> Style {
    let names: Vec<_> = columns.iter().map(|column| escape(column.name())).collect();
    let alignment: String = columns
        .iter()
        .map(|column| if matches!(column.kind, Kind::U32 | Kind::U64) { 'r' } else { 'l' })
        .collect();
    Style {
        header: format!("\\begin{{tabular}}{{{alignment}}}\n\\hline\n{} \\\\\n\\hline\n", names.join(" & ")),
        footer: "\\hline\n\\end{tabular}\n",
        ..Style::rows(columns, ["", " & ", " \\\\\n"], escape)
    }
}

fn escape(text: &str) -> String {
    let spell = |symbol: char| match symbol {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!("\\{symbol}"),
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        '"' => "\\texttt{\"}".into(),
        '→' => "$\\to$".into(),
        // At the start of a row these would be read as arguments of the line break before; the last joins ! and ?.
        '[' | '*' | '`' => format!("{{}}{symbol}"),
        _ if symbol.is_control() => " ".into(),
        _ => symbol.to_string(),
    };
    text.chars().map(spell).collect::<String>().replace("--", "-{}-")
}
