//! Turns changed rows into one array for each field, which Postgres takes without parsing them.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, IgnoredAny, MapAccess, Visitor},
};
use serde_json::Value;
use sqlx::{Postgres, postgres::PgArguments, query::Query};

use crate::{Fields, Result, Table, postgres::composed, schema::id_type};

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
        let fields = table.fields.iter().flat_map(|fields| {
            let (Fields::Bigint(names)
            | Fields::Text(names)
            | Fields::Boolean(names)
            | Fields::Json(names)) = fields;
            names.iter().map(move |&name| match fields {
                Fields::Bigint(_) => (name, Column::Bigint(vec![None; rows])),
                Fields::Text(_) => (name, Column::Text(vec![None; rows])),
                Fields::Boolean(_) => (name, Column::Boolean(vec![None; rows])),
                Fields::Json(_) => (name, Column::Json(vec![None; rows])),
            })
        });
        Self { table, ids: Vec::new(), users: Vec::new(), fields: fields.collect() }
    }

    /// Fills in the next row from its packed parts. An empty part stands for none.
    pub fn push(&mut self, id: &'a str, user: &'a str, parts: [&'a [u8]; 2]) -> Result<()> {
        let row = self.ids.len();
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            let part = &mut rmp_serde::Deserializer::from_read_ref(part);
            match &mut self.fields[..] {
                [("value", column)] => Cell(column, row).deserialize(part)?,
                fields => part.deserialize_map(Cells(fields, row))?,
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

/// Reads a map into one row of the columns that its keys name.
struct Cells<'c, 'a>(&'c mut [(&'static str, Column<'a>)], usize);

impl<'a> Visitor<'a> for Cells<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a row's fields")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(key) = map.next_key::<&str>()? {
            match self.0.iter_mut().find(|(name, _)| *name == key) {
                Some((_, column)) => map.next_value_seed(Cell(column, self.1))?,
                None => map.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(())
    }
}
