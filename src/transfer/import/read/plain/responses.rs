//! Reactions, polls and votes, and the time of a scheduled post.

use super::{POST, read_tie};
use crate::model::{EdgeKind, Mark, Poll, PostId, Submission, Timestamp, quote};
use crate::transfer::import::read::row::{Row, Trouble};
use crate::transfer::import::record::Tie;
use crate::transfer::import::report::Fault;
use crate::transfer::import::stage::Stage;
use crate::{config, text};

pub fn like(row: &Row, stage: &mut Stage) -> Result<(), Trouble> {
    let column = if row.has("emoji") { "emoji" } else { "reaction" };
    let word = row.word(column)?;
    let refusal = || {
        Fault::new(
            column,
            format!(
                "{} is not one emoji; say which it means, as in --value {column}:{word}=👍",
                quote(&word)
            ),
        )
    };
    let emoji = (!word.is_empty()).then(|| config::emoji(&word).ok_or_else(refusal)).transpose()?;
    let tie = read_tie(row, EdgeKind::Like, row.reference(POST, &mut stage.post_ids)?, stage)?;
    stage.add_reaction(row.place, tie, emoji);
    Ok(())
}

/// A voter may have a row for each option, or one for them all.
pub fn vote(row: &Row, stage: &mut Stage) -> Result<(), Trouble> {
    let mark = row.get("choices", |cell| {
        let numbers = cell
            .split(|c: char| "|,;[]{}".contains(c) || c.is_whitespace())
            .filter(|it| !it.is_empty());
        let place =
            |number: &str| number.trim_end_matches(".0").parse::<usize>().ok()?.checked_sub(1);
        let places: Option<Vec<_>> = numbers.map(place).collect();
        let refusal = || format!("{} is not the numbers of options, counted from 1", quote(cell));
        places.filter(|it| !it.is_empty()).map(Mark::of_options).ok_or_else(refusal)
    })?;
    let tie = read_tie(row, EdgeKind::Vote, row.reference(POST, &mut stage.post_ids)?, stage)?;
    stage.add_tie(row.place, Tie { mark: Some(mark), ..tie });
    Ok(())
}

pub fn poll(row: &Row) -> Result<Option<Poll>, Fault> {
    let cell = row.free_text("poll_options")?.unwrap_or_default();
    let fault = |cause: String| Fault::new("poll_options", cause);
    let given = match cell.trim() {
        "" | "[]" | "{}" | "null" => return Ok(None),
        json if json
            .strip_prefix('[')
            .is_some_and(|it| it.trim_start().starts_with(['"', '\''])) =>
        {
            serde_json::from_str(json)
                .map_err(|error| fault(format!("it is not a JSON list of texts: {error}")))?
        }
        text => super::cells::array_items(text)
            .unwrap_or_else(|| text.split('|').map(str::to_owned).collect()),
    };
    let options = text::poll_options(&given).map_err(|(item, error)| {
        let subject = item.map_or("it".into(), |at| format!("at option {}, it", at + 1));
        fault(format!("{subject} {error}; write a JSON list, or put bars between the options"))
    })?;
    let max_choices = row.optional("poll_max_choices", |cell| {
        let most = cell
            .trim()
            .trim_end_matches(".0")
            .parse()
            .ok()
            .filter(|it| (1..=options.len()).contains(it));
        most.ok_or_else(|| format!("{} is not from 1 to the number of options", quote(cell)))
    })?;
    let ends_at = row
        .deadline("poll_ends_at")?
        .ok_or_else(|| Fault::new("poll_ends_at", "a poll needs its end"))?;
    Ok(Some(Poll::new(options, max_choices.unwrap_or(1), ends_at)))
}

/// None for a post that has been published. One with no number and no posting time has not been, even if it is overdue.
pub fn time_to_come(row: &Row, publish_at: Option<Timestamp>) -> Result<Option<Timestamp>, Fault> {
    let Some(at) = publish_at else { return Ok(None) };
    let (has_number, wait) =
        (row.optional_id::<PostId>("tid")?.is_some(), at.since(Timestamp::now()));
    let has_time = ["timeline", "created_at"]
        .iter()
        .any(|it| row.optional_text(it).is_ok_and(|it| it.is_some()));
    match () {
        () if wait.is_zero() => Ok((!has_number && !has_time).then_some(at)),
        () if has_number => Err(Fault::new(
            "tid",
            "a scheduled post gets its number when it is sent; leave this empty, and name it by `post_external_id`",
        )),
        () if wait > Submission::LONGEST_WAIT => {
            Err(Fault::new("publish_at", "it is more than 90 days ahead"))
        }
        () => Ok(Some(at)),
    }
}
