//! The tables and columns that a backup carries.

use ColumnType::{Bytes, Number, Text};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ColumnType {
    Text,
    Number,
    Bytes,
}

pub type Column = (&'static str, ColumnType);

#[derive(Debug)]
pub struct Table {
    pub name: &'static str,
    pub columns: &'static [Column],
}

/// Not backed up: scores are recomputed, browsers sign in again, and the others describe the database itself.
pub const LEFT_OUT: [&str; 8] = [
    "scores",
    "sessions",
    "cascadeboard",
    "_sqlx_migrations",
    "notes.revision",
    "labels.revision",
    "saved_views.revision",
    "reviews.revision",
];

const ENTRY: &[Column] = &[("id", Text), ("benchmark", Text), ("content", Text), ("created", Text)];

/// Each comes after those that it refers to. Older backups must stay readable, so a new column needs a default in the
/// schema, and a column that is renamed or dropped needs a translation in the reader.
pub const TABLES: &[Table] = &[
    Table {
        name: "benchmarks",
        columns: &[
            ("id", Text),
            ("slug", Text),
            ("name", Bytes),
            ("task", Text),
            ("samples", Number),
            ("blocks", Number),
            ("about", Text),
            ("provenance", Text),
            ("created", Text),
            ("revises", Text),
        ],
    },
    Table {
        name: "runs",
        columns: &[
            ("id", Text),
            ("benchmark", Text),
            ("ordinal", Number),
            ("name", Bytes),
            ("archived", Number),
            ("blocks", Number),
            ("about", Text),
            ("provenance", Text),
            ("created", Text),
        ],
    },
    Table { name: "blocks", columns: &[("owner", Text), ("position", Number), ("core", Bytes), ("detail", Bytes)] },
    Table { name: "profiles", columns: &[("name", Text), ("definition", Text), ("created", Text)] },
    Table { name: "links", columns: &[("id", Text), ("benchmark", Text), ("target", Text), ("created", Text)] },
    Table {
        name: "notes",
        columns: &[("id", Text), ("benchmark", Text), ("run", Text), ("content", Text), ("created", Text)],
    },
    Table { name: "labels", columns: ENTRY },
    Table { name: "saved_views", columns: ENTRY },
    Table { name: "reviews", columns: ENTRY },
    Table {
        name: "tokens",
        columns: &[
            ("id", Text),
            ("name", Text),
            ("role", Text),
            ("secret_hash", Text),
            ("created", Text),
            ("revoked", Text),
        ],
    },
    Table {
        name: "shares",
        columns: &[
            ("id", Text),
            ("link", Text),
            ("secret_hash", Text),
            ("created", Text),
            ("expires", Text),
            ("revoked", Text),
            ("name", Text),
            ("shows", Text),
        ],
    },
    Table { name: "deletions", columns: &[("id", Text), ("slug", Text), ("name", Bytes), ("deleted", Text)] },
];

pub fn column_list(columns: &[Column]) -> String {
    columns.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
}
