//! A follow graph as an edge list: a follower and whom they follow on each line, and no header.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::id;
use crate::model::UserId;
use crate::transfer::import::Stage;
use crate::transfer::import::report::{Fault, Place};

/// None for an empty line or a comment.
fn cells(line: &str) -> Option<Vec<&str>> {
    let cells = line.split([' ', '\t', ',', ';']).filter(|cell| !cell.is_empty());
    Some(cells.collect::<Vec<_>>())
        .filter(|cells| cells.first().is_some_and(|first| !first.starts_with(['#', '%'])))
}

pub(super) fn recognise(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    head.split(['\n', '\r']).find_map(cells).is_some_and(|cells| {
        cells.len() == 2 && cells.iter().all(|cell| cell.trim_matches('"').parse::<u64>().is_ok())
    })
}

pub(super) fn read(path: &Path, file: File, stage: &mut Stage) -> anyhow::Result<()> {
    let start = stage.open(path.display().to_string(), "line");
    for (line, bytes) in (1..).zip(BufReader::new(super::decode::Newlines::new(file)).split(b'\n'))
    {
        let (bytes, place) = (bytes?, Place { line, ..start });
        let user =
            |column, text| id::parse(text).map(UserId).map_err(|cause| Fault::new(column, cause));
        let text = String::from_utf8_lossy(&bytes);
        let edge = match cells(&text).as_deref() {
            None => continue,
            Some(&[follower, followed]) => {
                user("1", follower).and_then(|follower| Ok((follower, user("2", followed)?)))
            }
            Some(cells) => {
                Err(Fault::new(&cells.len().min(3).to_string(), "a line must hold exactly two ids"))
            }
        };
        match edge {
            Ok((follower, followed)) => stage.add_follow(place, follower, followed),
            Err(fault) => stage.refuse(place, fault),
        }
    }
    Ok(())
}
