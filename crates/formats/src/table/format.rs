//! The file types that a table comes in.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TableFormat {
    Delimited,
    Xlsx,
    Xls,
    Xml,
    /// One object a row, in a list under this key if there is one.
    Json(Option<&'static str>),
}
