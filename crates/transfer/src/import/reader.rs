//! Reads a file as rows of fields, whichever way it was saved.

use std::{
    cell::Cell,
    collections::BTreeSet,
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    path::Path,
    rc::Rc,
};

use anyhow::{Context, Result, bail, ensure};
use csv::{ByteRecord, ReaderBuilder};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::{Map, Value};

use super::{cell::Row, columns::Columns, lines::Lines};

/// The header is looked for in this many bytes, and among this many rows.
const SAMPLE_BYTES: u64 = 1 << 20;
const MAX_ROWS_ABOVE_HEADER: usize = 50;
const MAX_ROW_BYTES: u64 = 16 << 20;
const SEPARATORS: [u8; 4] = *b",;\t|";

/// The line on which a row starts, and the row or why it can't be read.
pub(super) type Numbered = (u64, Result<Row, String>);

pub(super) type Input = io::Chain<Cursor<Vec<u8>>, Box<dyn Read>>;

pub(super) struct Reader {
    format: Format,
    columns: Columns,
    meter: Rc<Meter>,
    /// The line of the last row that was read.
    line: u64,
}

enum Format {
    Table {
        records: csv::Reader<Lines>,
        header: ByteRecord,
        places: Vec<Option<usize>>,
    },
    /// `usual` tells which fields the first rows have. A row that leaves one out has it empty.
    JsonLines {
        input: BufReader<Input>,
        line: u64,
        usual: Vec<Option<usize>>,
    },
}

/// How many bytes of the file have been read, and how many had been when the current row began.
#[derive(Default)]
struct Meter {
    read: Cell<u64>,
    row_start: Cell<u64>,
}

struct Metered(File, Rc<Meter>);

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(file, meter) = self;
        if meter.read.get() - meter.row_start.get() > MAX_ROW_BYTES {
            return Err(io::Error::other(
                "a row is longer than 16 MiB; a quotation mark may be left open",
            ));
        }
        let count = file.read(buffer)?;
        meter.read.update(|read| read + count as u64);
        Ok(count)
    }
}

fn table<R: Read>(input: R, separator: u8) -> csv::Reader<R> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(input)
}

impl Reader {
    pub fn open(path: &Path, columns: Columns) -> Result<Self> {
        let meter = Rc::<Meter>::default();
        let file = Metered(File::open(path)?, meter.clone());
        let mut text: Box<dyn Read> = Box::new(
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file),
        );
        let mut sample = Vec::new();
        text.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample)?;
        let input = |sample| Cursor::new(sample).chain(text);

        let format = match sample.trim_ascii_start() {
            [] => bail!("the file is empty"),
            [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..] => {
                bail!("the file is a workbook or an archive; save it as CSV")
            }
            [b'[', rest @ ..] if rest.trim_ascii_start().starts_with(b"{") => {
                bail!(
                    "the file is a JSON array; save it as JSON Lines, with one object on each line"
                )
            }
            [b'{', ..] => {
                let objects = sample
                    .split(|&byte| byte == b'\n')
                    .filter_map(|line| serde_json::from_slice(line).ok());
                let keys: BTreeSet<_> =
                    objects.flat_map(Map::<String, Value>::into_iter).map(|(key, _)| key).collect();
                ensure!(
                    !keys.is_empty(),
                    "no line is a JSON object; JSON Lines has one object on each line"
                );
                let usual = columns.locate(&keys.iter().map(String::as_str).collect::<Vec<_>>())?;
                Format::JsonLines { input: BufReader::new(input(sample)), line: 0, usual }
            }
            _ => {
                let (separator, rows_above) = find_header(&sample, &columns);
                let mut records = table(Lines::new(input(sample), separator), separator);
                let header =
                    records.byte_records().nth(rows_above).context("the file has no header")??;
                let names = header.iter().map(str::from_utf8).collect::<Result<Vec<_>, _>>();
                let places = columns
                    .locate(&names.context("the header is not UTF-8; save the file as UTF-8")?)?;
                Format::Table { records, header, places }
            }
        };
        Ok(Self { format, columns, meter, line: 0 })
    }

    pub fn bytes_read(&self) -> u64 {
        self.meter.read.get()
    }

    /// The next row that is not empty.
    pub fn next(&mut self) -> Result<Option<Numbered>> {
        let row = self.read_row().with_context(|| format!("after line {}", self.line))?;
        self.line = row.as_ref().map_or(self.line, |(line, _)| *line);
        Ok(row)
    }

    fn read_row(&mut self) -> Result<Option<Numbered>> {
        loop {
            self.meter.row_start.set(self.meter.read.get());
            let (line, cells) = match &mut self.format {
                Format::Table { records, header, places } => {
                    let mut record = ByteRecord::new();
                    if !records.read_byte_record(&mut record)? {
                        return Ok(None);
                    }
                    let line = records.get_mut().line_of(&record);
                    if record.iter().all(|cell| cell.trim_ascii().is_empty())
                        || is_repeated(&record, header)
                    {
                        continue;
                    }
                    if !records.get_ref().is_well_quoted(records.position().byte()) {
                        let cause = "a quotation mark opens a cell and none closes it at its end, so any rows that it swallowed are left out too";
                        return Ok(Some((line, Err(cause.to_owned()))));
                    }
                    (line, table_cells(&record, header, places))
                }
                Format::JsonLines { input, line, usual } => {
                    let mut text = Vec::new();
                    if input.read_until(b'\n', &mut text)? == 0 {
                        return Ok(None);
                    }
                    *line += 1;
                    if text.trim_ascii().is_empty() {
                        continue;
                    }
                    (*line, json_cells(&text, &self.columns, usual))
                }
            };
            return Ok(Some((line, cells.map(|cells| Row::new(&self.columns, cells)))));
        }
    }
}

/// The separator, and the number of rows above the header: the row that names the most fields or,
/// if none names any, the first of the widest.
fn find_header(sample: &[u8], columns: &Columns) -> (u8, usize) {
    let mut best = ((0, 0), (b',', 0));
    for separator in SEPARATORS {
        let records = table(sample, separator).into_byte_records().map_while(Result::ok);
        for (index, record) in records.take(MAX_ROWS_ABOVE_HEADER).enumerate() {
            let cells: Vec<_> =
                record.iter().map(|cell| str::from_utf8(cell).unwrap_or_default().trim()).collect();
            let named = columns.candidates(&cells).iter().filter(|found| !found.is_empty()).count();
            let score = (named, cells.iter().filter(|cell| !cell.is_empty()).count());
            if score > best.0 && (named > 0 || index < 5) {
                best = (score, (separator, index));
            }
        }
    }
    best.1
}

/// Files that were joined repeat their header, each with its own byte-order mark.
fn is_repeated(record: &ByteRecord, header: &ByteRecord) -> bool {
    let is_same = |(cell, name): (&[u8], &[u8])| {
        let marked = cell.strip_prefix("\u{feff}".as_bytes());
        cell == name
            || marked.is_some_and(|cell| cell == name || cell == [b"\"", name, b"\""].concat())
    };
    record.len() == header.len() && record.iter().zip(header).all(is_same)
}

fn table_cells(
    record: &ByteRecord,
    header: &ByteRecord,
    places: &[Option<usize>],
) -> Result<Vec<Option<String>>, String> {
    let width = header.len();
    // As in `a, b, c`, where the space belongs to the separator.
    let is_spaced = header.iter().skip(1).all(|name| name.starts_with(b" "));
    if record.iter().skip(width).any(|cell| !cell.trim_ascii().is_empty()) {
        return Err(format!(
            "it has {} cells and the header has {width}; a cell with a separator needs quotation marks",
            record.len()
        ));
    }
    if header.iter().skip(record.len()).any(|name| !name.trim_ascii().is_empty()) {
        return Err(format!(
            "it has {} cells and the header has {width}; it may be cut short, or a cell with a line break needs quotation marks",
            record.len()
        ));
    }
    let text = |place: usize| match str::from_utf8(record.get(place).unwrap_or_default()) {
        Ok(text) if is_spaced && place > 0 && text.starts_with(" \"") => {
            Err("a quoted cell has a space before it; save the file with none after its separators"
                .to_owned())
        }
        // Saving with Windows line endings changes those inside cells too.
        Ok(text) => Ok(text
            .strip_prefix(' ')
            .filter(|_| is_spaced && place > 0)
            .unwrap_or(text)
            .replace("\r\n", "\n")),
        Err(_) => Err("it is not UTF-8; save the file as UTF-8".to_owned()),
    };
    places.iter().map(|place| place.map(text).transpose()).collect()
}

fn json_cells(
    line: &[u8],
    columns: &Columns,
    usual: &[Option<usize>],
) -> Result<Vec<Option<String>>, String> {
    let object: Map<_, _> = serde_json::from_slice(line)
        .map_err(|error| format!("it is not a JSON object: {error}"))?;
    let (keys, values): (Vec<_>, Vec<_>) =
        object.iter().map(|(key, value)| (key.as_str(), value)).unzip();
    let cell = |found: Vec<usize>| match values[*found.first()?] {
        Value::String(text) => Some(text.clone()),
        Value::Null => Some(String::new()),
        other => Some(other.to_string()),
    };
    let cells = columns.candidates(&keys).into_iter().map(cell).zip(usual);
    Ok(cells.map(|(cell, usual)| cell.or(usual.map(|_| String::new()))).collect())
}
