//! Turns changed rows into one array for each field, which Postgres takes without parsing them.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, SeqAccess, Visitor},
};
use serde_json::Value;
use sqlx::{Postgres, postgres::PgArguments, query::Query};

use crate::{Field, Result, Table, postgres::composed, schema::id_type};

/// A statement with its arrays.
pub(super) type Statement = Query<'static, Postgres, PgArguments>;

/// The table `changed` that [`Table::save`] describes.
pub(super) struct Columns<'a> {
    table: &'static Table,
    ids: Vec<&'a str>,
    users: Vec<&'a str>,
    fields: Vec<(&'static str, Column<'a>)>,
}

enum Column<'a> {
    Bigint(Vec<Option<i64>>),
    Text(Vec<Option<&'a str>>),
    Boolean(Vec<Option<bool>>),
    Json(Vec<Option<Value>>),
}

impl<'a> Columns<'a> {
    /// Room for `rows` rows, all null.
    pub fn new(table: &'static Table, rows: usize) -> Self {
        let mut fields = Vec::new();
        add_columns(&mut fields, table.state, rows);
        add_columns(&mut fields, table.content, rows);
        Self { table, ids: Vec::new(), users: Vec::new(), fields }
    }

    /// Fills in the next row from its packed state and content. An empty part stands for none.
    pub fn push(&mut self, id: &'a str, user: &'a str, parts: [&'a [u8]; 2]) -> Result<()> {
        let (Table { state, content, .. }, row) = (self.table, self.ids.len());
        let (of_state, of_content) = self.fields.split_at_mut(state.len());
        let parts = parts.into_iter().zip([(state, of_state), (content, of_content)]);
        for (part, (fields, columns)) in parts.filter(|(part, _)| !part.is_empty()) {
            let part = &mut rmp_serde::Deserializer::from_read_ref(part);
            match columns {
                [("value", column)] => Cell(column, row).deserialize(part)?,
                columns => Cells { fields, columns, row }.deserialize(part)?,
            }
        }
        self.ids.push(id);
        self.users.push(user);
        Ok(())
    }

    /// `statement`, after a `changed` that has the fields which it names.
    pub fn query(&self, statement: &str, partition: i16) -> Statement {
        let named = || self.fields.iter().filter(|(name, _)| statement.contains(name));
        let fields = named().zip(4..).map(|((name, _), n)| format!(", unnest(${n}) AS {name}"));
        let sql = format!(
            "WITH changed AS (SELECT unnest($2)::{} AS id, unnest($3) AS user_id{})\n{statement}",
            id_type(self.table.family),
            fields.collect::<Vec<_>>().concat(),
        );
        let query = sqlx::query(composed(sql)).bind(partition).bind(&self.ids).bind(&self.users);
        named().fold(query, |query, (_, column)| match column {
            Column::Bigint(values) => query.bind(values),
            Column::Text(values) => query.bind(values),
            Column::Boolean(values) => query.bind(values),
            Column::Json(values) => query.bind(values),
        })
    }
}

fn add_columns(columns: &mut Vec<(&'static str, Column)>, fields: &'static [Field], rows: usize) {
    for field in fields {
        match *field {
            Field::Bigint(name) => columns.push((name, Column::Bigint(vec![None; rows]))),
            Field::Text(name) => columns.push((name, Column::Text(vec![None; rows]))),
            Field::Boolean(name) => columns.push((name, Column::Boolean(vec![None; rows]))),
            Field::Json(name) => columns.push((name, Column::Json(vec![None; rows]))),
            Field::Trailer(fields) => add_columns(columns, fields, rows),
        }
    }
}

/// Reads a value into one row of a column.
struct Cell<'c, 'a>(&'c mut Column<'a>, usize);

impl<'a> DeserializeSeed<'a> for Cell<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, value: D) -> Result<(), D::Error> {
        let Self(column, row) = self;
        match column {
            Column::Bigint(values) => values[row] = Deserialize::deserialize(value)?,
            Column::Text(values) => values[row] = Deserialize::deserialize(value)?,
            Column::Boolean(values) => values[row] = Deserialize::deserialize(value)?,
            Column::Json(values) => values[row] = Deserialize::deserialize(value)?,
        }
        Ok(())
    }
}

/// Reads a struct into one row of its fields' columns.
struct Cells<'c, 'a> {
    fields: &'static [Field],
    columns: &'c mut [(&'static str, Column<'a>)],
    row: usize,
}

impl<'a> DeserializeSeed<'a> for Cells<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, value: D) -> Result<(), D::Error> {
        value.deserialize_seq(self)
    }
}

impl<'a> Visitor<'a> for Cells<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a row's fields")
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut values: S) -> Result<(), S::Error> {
        let Self { fields, columns, row } = self;
        for (at, field) in fields.iter().enumerate() {
            match field {
                Field::Trailer(fields) => {
                    values.next_element_seed(Cells { fields, columns: &mut columns[at..], row })?
                }
                _ => values.next_element_seed(Cell(&mut columns[at].1, row))?,
            };
        }
        Ok(())
    }
}
