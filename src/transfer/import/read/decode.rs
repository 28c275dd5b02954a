//! Turns any file into UTF-8, or says why it cannot be sure how.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::bail;
use chardetng::EncodingDetector;
use encoding_rs::{DecoderResult, Encoding, GB18030, GBK, UTF_8, UTF_16BE, UTF_16LE};

const CHUNK: usize = 64 << 10;

/// A file that is positioned at the start of the text.
pub(super) fn to_utf8(path: &Path, given: Option<&'static Encoding>) -> anyhow::Result<File> {
    let mut file = File::open(path)?;
    if !file.metadata()?.is_file() {
        file = spooled(file)?;
    }
    if super::head(&mut file)?.starts_with(&[0x1f, 0x8b]) {
        file = spooled(flate2::read::MultiGzDecoder::new(file))?;
    }
    let head = super::head(&mut file)?;
    let (encoding, bom) = match (Encoding::for_bom(&head), given) {
        (Some(marked), _) => marked,
        (None, Some(given)) => (given, 0),
        (None, None) => (detect(&head, &mut file)?, 0),
    };
    file.seek(SeekFrom::Start(bom as u64))?;
    if encoding == UTF_8 { Ok(file) } else { transcode(file, encoding) }
}

fn spooled(mut source: impl Read) -> io::Result<File> {
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut source, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

fn detect(head: &[u8], file: &mut File) -> anyhow::Result<&'static Encoding> {
    match head {
        [1..=255, 0, 1..=255, 0, ..] => return Ok(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => return Ok(UTF_16BE),
        _ => {}
    }
    let (mut sound, mut broken, mut sample) = (0, 0, Vec::new());
    for line in BufReader::new(file).split(b'\n') {
        let line = line?;
        if line.is_ascii() {
            continue;
        }
        *(if str::from_utf8(&line).is_ok() { &mut sound } else { &mut broken }) += 1;
        if sample.len() < CHUNK * 16 {
            sample.extend(line.into_iter().chain([b'\n']));
        }
    }
    // A few damaged lines in UTF-8 are refused one by one, with their places.
    if broken == 0 || sound > broken {
        return Ok(UTF_8);
    }
    let mut detector = EncodingDetector::new();
    detector.feed(&sample, true);
    let guess = detector.guess(None, false);
    // A few Chinese words can pass for anything, but unlike accented Latin they have no lone high bytes.
    let runs_are_whole_characters = sample.split(u8::is_ascii).all(|run| run.len() % 2 == 0);
    if guess == GBK || (runs_are_whole_characters && detector.guess(Some(b"cn"), false) == GBK) {
        return Ok(GB18030);
    }
    bail!(
        "it is not UTF-8, UTF-16 or GB18030; it may be {0}, and if so, add --encoding {0}",
        guess.name()
    )
}

fn transcode(mut file: File, encoding: &'static Encoding) -> anyhow::Result<File> {
    let (mut decoder, mut copy, mut line) =
        (encoding.new_decoder_without_bom_handling(), tempfile::tempfile()?, 1);
    let (mut input, mut output) = (vec![0; CHUNK], String::with_capacity(CHUNK * 4));
    loop {
        let read = file.read(&mut input)?;
        output.clear();
        let (outcome, _) =
            decoder.decode_to_string_without_replacement(&input[..read], &mut output, read == 0);
        line += output.matches('\n').count();
        if outcome != DecoderResult::InputEmpty {
            bail!(
                "line {line} is not valid {}; name the right encoding with --encoding",
                encoding.name()
            );
        }
        copy.write_all(output.as_bytes())?;
        if read == 0 {
            copy.rewind()?;
            return Ok(copy);
        }
    }
}

/// Turns CRLF and a lone CR into LF, so that lines are counted alike in every file.
pub(super) struct Newlines<R> {
    source: R,
    after_cr: bool,
}

impl<R> Newlines<R> {
    pub fn new(source: R) -> Self {
        Self { source, after_cr: false }
    }
}

impl<R: Read> Read for Newlines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (read, mut kept) = (self.source.read(buffer)?, 0);
            for at in 0..read {
                let byte = buffer[at];
                if !(std::mem::replace(&mut self.after_cr, byte == b'\r') && byte == b'\n') {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}
