use std::io::{self, Read};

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
