//! Wraps records in lengths and chained checksums, and unwraps them. It knows nothing of their content.

use alloc::format;
use alloc::vec::Vec;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};

use tautline_base::codec::{self, checksum};
use tautline_base::limits::MAX_RECORD_BYTES;

use super::Error;

const MAGIC: [u8; 8] = *b"TAUTPLAY";

// Both sides build a record in a buffer that starts with the sum of the record before it. These are
// the places in that buffer.
const KIND: usize = 8;
const LENGTH: usize = 9;
const HEAD_CHECK: usize = 13;
const PAYLOAD: usize = 17;
const SUM_BYTES: usize = 8;

pub(super) struct FrameWriter<W> {
    out: W,
    buffer: Vec<u8>,
    /// The last record's sum. `None` once a record is lost, since what followed would be wrong.
    sum: Option<u64>,
}

impl<W: Write> FrameWriter<W> {
    pub fn new(mut out: W) -> Result<Self, Error> {
        out.write_all(&MAGIC)?;
        Ok(Self { out, buffer: Vec::new(), sum: Some(0) })
    }

    pub fn check(&self) -> Result<u64, Error> {
        self.sum.ok_or_else(|| Error::unrecordable("an earlier write failed"))
    }

    /// Writes and flushes one record, whose payload `fill` appends.
    pub fn write(&mut self, kind: u8, fill: impl FnOnce(&mut Vec<u8>)) -> Result<(), Error> {
        let previous = self.check()?;
        self.sum = None;
        let buffer = &mut self.buffer;
        buffer.clear();
        codec::encode(&(previous, kind, 0u32, 0u32), buffer);
        fill(buffer);
        let length = buffer.len() - PAYLOAD;
        if length > MAX_RECORD_BYTES as usize {
            let cause = format!("a record needs {length} bytes, and the limit is {MAX_RECORD_BYTES}");
            return Err(Error::unrecordable(cause));
        }
        buffer[LENGTH..HEAD_CHECK].copy_from_slice(&(length as u32).to_le_bytes());
        let head_check = checksum(&buffer[..HEAD_CHECK]) as u32;
        buffer[HEAD_CHECK..PAYLOAD].copy_from_slice(&head_check.to_le_bytes());
        let sum = checksum(buffer) as u64;
        codec::encode(&sum, buffer);
        self.out.write_all(&buffer[KIND..])?;
        self.out.flush()?;
        self.sum = Some(sum);
        Ok(())
    }

    pub fn into_inner(self) -> W {
        self.out
    }
}

/// The place between two records, with all that reading on from there needs.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub offset: u64,
    sum: u64,
}

pub(super) struct FrameReader<R> {
    source: BufReader<R>,
    /// Where in the source the replay starts.
    base: u64,
    next: Mark,
    buffer: Vec<u8>,
}

impl<R: Read + Seek> FrameReader<R> {
    pub fn new(mut source: R) -> Result<Self, Error> {
        let base = source.stream_position()?;
        let next = Mark { offset: MAGIC.len() as u64, sum: 0 };
        let mut reader = Self { source: BufReader::new(source), base, next, buffer: Vec::new() };
        reader.fill(MAGIC.len())?;
        let sound = !reader.buffer.is_empty() && MAGIC.starts_with(&reader.buffer);
        if sound { Ok(reader) } else { Err(Error::NotAReplay) }
    }

    pub fn mark(&self) -> Mark {
        self.next
    }

    pub fn go_to(&mut self, mark: Mark) -> Result<(), Error> {
        self.source.seek(SeekFrom::Start(self.base + mark.offset))?;
        self.next = mark;
        Ok(())
    }

    /// The next record's kind, not yet checked, unless no byte is left.
    pub fn peek(&mut self) -> Result<Option<u8>, Error> {
        Ok(self.source.fill_buf()?.first().copied())
    }

    /// The next record's kind and payload, unless the bytes end before it does.
    pub fn read(&mut self) -> Result<Option<(u8, &[u8])>, Error> {
        let Mark { offset, sum: previous } = self.next;
        let damaged = |cause| Error::damaged(offset, cause);
        self.buffer.clear();
        codec::encode(&previous, &mut self.buffer);
        if !self.fill(PAYLOAD - KIND)? {
            return Ok(None);
        }
        // The head has its own check, or a damaged length would pass for a cut file.
        let (kind, length, head_check): (u8, u32, u32) =
            codec::decode(&self.buffer[KIND..]).map_err(damaged)?;
        if head_check != checksum(&self.buffer[..HEAD_CHECK]) as u32 {
            return Err(damaged("the checksum of its head does not match".into()));
        }
        if length > MAX_RECORD_BYTES {
            return Err(damaged(format!("it is longer than {MAX_RECORD_BYTES} bytes")));
        }
        if !self.fill(length as usize + SUM_BYTES)? {
            return Ok(None);
        }
        let (content, sum) = self.buffer.split_at(PAYLOAD + length as usize);
        let sum = codec::decode(sum).map_err(damaged)?;
        if sum != checksum(content) as u64 {
            return Err(damaged("its checksum does not match".into()));
        }
        self.next = Mark { offset: offset + (self.buffer.len() - KIND) as u64, sum };
        Ok(Some((kind, &content[PAYLOAD..])))
    }

    /// Appends `count` bytes if there are as many. The buffer grows only by bytes that really come.
    fn fill(&mut self, count: usize) -> Result<bool, Error> {
        Ok(self.source.by_ref().take(count as u64).read_to_end(&mut self.buffer)? == count)
    }
}
