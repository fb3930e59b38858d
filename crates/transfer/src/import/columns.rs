//! Finds each field among a file's columns.

use anyhow::{Result, bail, ensure};

use super::Options;

/// The fields of one kind of row.
pub(super) struct Fields {
    /// Each field's name in the API, then any other column name that needs no `--map`.
    pub names: &'static [&'static [&'static str]],
    /// A file needs one field from each of these sets.
    pub required: &'static [&'static [&'static str]],
}

/// What each field is looked for as.
pub(super) struct Columns {
    fields: &'static Fields,
    wanted: Vec<Wanted>,
}

struct Wanted {
    columns: Vec<String>,
    is_mapped: bool,
    constant: Option<String>,
}

/// `Create Time`, `createTime` and `create_time` are one name.
fn normalise(name: &str) -> String {
    name.chars()
        .filter(|c| !c.is_whitespace() && !"_-\u{feff}\"".contains(*c))
        .flat_map(char::to_lowercase)
        .collect()
}

impl Columns {
    pub fn new(fields: &'static Fields, options: &Options) -> Result<Self> {
        let wanted = fields.names.iter().map(|names| Wanted {
            columns: names.iter().map(ToString::to_string).collect(),
            is_mapped: false,
            constant: None,
        });
        let mut columns = Self { fields, wanted: wanted.collect() };
        for (field, column) in &options.map {
            let wanted = columns.field(field)?;
            ensure!(!wanted.is_mapped, "--map names {field} twice");
            (wanted.columns, wanted.is_mapped) = (vec![column.clone()], true);
        }
        for (field, value) in &options.set {
            columns.field(field)?.constant = Some(value.clone());
        }
        Ok(columns)
    }

    fn field(&mut self, name: &str) -> Result<&mut Wanted> {
        let names = self.fields.names;
        let Some(at) =
            names.iter().position(|names| names.iter().any(|it| normalise(it) == normalise(name)))
        else {
            bail!(
                "there is no field {name:?}; the fields are {}",
                self.names().collect::<Vec<_>>().join(", ")
            );
        };
        Ok(&mut self.wanted[at])
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.fields.names.iter().map(|names| names[0])
    }

    pub fn constants(&self) -> impl Iterator<Item = Option<&String>> {
        self.wanted.iter().map(|wanted| wanted.constant.as_ref())
    }

    /// For each field, the columns of `header` that have it.
    pub fn candidates(&self, header: &[&str]) -> Vec<Vec<usize>> {
        let normal: Vec<_> = header.iter().map(|name| normalise(name)).collect();
        let find = |column: &String| {
            let exact: Vec<_> = (0..header.len()).filter(|&at| header[at] == column).collect();
            let column = normalise(column);
            if exact.is_empty() {
                (0..header.len()).filter(|&at| normal[at] == column).collect()
            } else {
                exact
            }
        };
        let best =
            |wanted: &Wanted| wanted.columns.iter().map(find).find(|found| !found.is_empty());
        self.wanted.iter().map(|wanted| best(wanted).unwrap_or_default()).collect()
    }

    /// For each field, its column in `header`, if it has one.
    pub fn locate(&self, header: &[&str]) -> Result<Vec<Option<usize>>> {
        let candidates = self.candidates(header);
        let found = || header.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(", ");
        let mut present = Vec::new();
        for ((field, wanted), columns) in self.names().zip(&self.wanted).zip(&candidates) {
            let column = &wanted.columns[0];
            ensure!(
                columns.len() <= 1,
                "several columns are called {column:?}; rename all but one"
            );
            ensure!(
                !(wanted.is_mapped && columns.is_empty()),
                "there is no column {column:?} for {field}; the columns are {}",
                found()
            );
            present.extend((!columns.is_empty() || wanted.constant.is_some()).then_some(field));
        }
        if let Some(missing) =
            self.fields.required.iter().find(|any| !any.iter().any(|field| present.contains(field)))
        {
            bail!(
                "no column has {}; name one with --map {}=COLUMN; the columns are {}",
                missing.join(" or "),
                missing[0],
                found()
            );
        }
        Ok(candidates.into_iter().map(|columns| columns.first().copied()).collect())
    }
}
