//! The members of an object or the items of a list.
//!
//! One rule keeps the text in order: a value's future adds to the end of the output only in the
//! poll in which it succeeds. So a value that is ready is written once, in its place. One that has
//! to wait leaves a gap, and the text around the gap is set aside until it is filled. The values
//! after it are started meanwhile, which is what lets loaders batch.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_util::stream::{FuturesUnordered, StreamExt};

use super::{Json, Outcome, Output};

pub struct Sequence<'a, F> {
    /// Where this sequence's text begins in the output.
    start: usize,
    /// Most values are ready at once, and pass their slot on to the next.
    spare: Option<Slot<'a, F>>,
    aside: Option<Box<Aside<'a, F>>>,
}

impl<'a, F: Future<Output = Outcome>> Sequence<'a, F> {
    /// `room` saves a sequence an allocation for as long as its values are ready at once.
    pub fn open(bracket: &str, room: Pin<&'a mut Option<F>>) -> Self {
        let start = Output::with(|output| {
            let start = output.json.0.len();
            output.json.raw(bracket);
            start
        });
        Self { start, spare: Some(Slot::Lent(room)), aside: None }
    }

    /// Writes what comes before a value. If it returns false, `pause` before the value.
    #[inline]
    pub fn lead(&self, write: impl FnOnce(&mut Json)) -> bool {
        Output::with(|output| {
            write(&mut output.json);
            output.step()
        })
    }

    /// Starts a value, and does not wait for it. It is made here so that it is made in its slot.
    #[inline]
    pub fn start(&mut self, value: impl Fn() -> F) -> impl Future<Output = Outcome> {
        poll_fn(move |cx| {
            let mut slot = self.spare.take().unwrap_or_else(|| Slot::Boxed(Box::pin(None)));
            slot.room().set(Some(value()));
            Poll::Ready(match slot.poll(cx) {
                Poll::Ready(outcome) => {
                    self.spare = Some(slot);
                    outcome.inspect_err(|_| Output::with(|it| it.json.0.truncate(self.start)))
                }
                Poll::Pending => self.set_aside().map(|aside| aside.leave_gap(slot)),
            })
        })
    }

    /// Pays for what has been written, and waits until another value may be started.
    pub async fn pause(&mut self) -> Outcome {
        let must_wait = Output::with(|output| {
            output.charge().inspect_err(|_| output.json.0.truncate(self.start))?;
            Outcome::Ok(output.is_turn_over || output.is_crowded())
        });
        if must_wait? { self.wait(|output| !output.is_crowded()).await } else { Ok(()) }
    }

    /// Waits for every value that has been started.
    pub async fn settle(&mut self) -> Outcome {
        if self.aside.is_some() { self.wait(|_| false).await } else { Ok(()) }
    }

    pub async fn close(&mut self, bracket: &str) -> Outcome {
        self.settle().await?;
        Output::with(|output| {
            for piece in self.aside.iter_mut().flat_map(|aside| aside.pieces.drain(..)) {
                output.aside -= piece.len();
                output.json.0.extend_from_slice(&piece);
            }
            output.json.raw(bracket);
        });
        Ok(())
    }

    async fn wait(&mut self, may_go_on: fn(&mut Output) -> bool) -> Outcome {
        let aside = self.set_aside()?;
        poll_fn(|cx| aside.poll_gaps(cx, may_go_on)).await?;
        self.start = Output::with(|output| output.json.0.len());
        Ok(())
    }

    fn set_aside(&mut self) -> Outcome<&mut Aside<'a, F>> {
        let new = || Box::new(Aside { pieces: Vec::new(), waiting: FuturesUnordered::new() });
        let aside = self.aside.get_or_insert_with(new);
        aside.pieces.push(cut(self.start)?);
        Ok(aside)
    }
}

struct Aside<'a, F> {
    /// The text so far, with an empty piece for each gap.
    pieces: Vec<Vec<u8>>,
    waiting: FuturesUnordered<Gap<'a, F>>,
}

impl<'a, F: Future<Output = Outcome>> Aside<'a, F> {
    fn leave_gap(&mut self, value: Slot<'a, F>) {
        Output::with(|output| output.waiting += 1);
        self.waiting.push(Gap { piece: self.pieces.len(), value });
        self.pieces.push(Vec::new());
    }

    fn poll_gaps(&mut self, cx: &mut Context, may_go_on: fn(&mut Output) -> bool) -> Poll<Outcome> {
        loop {
            let (end, is_turn_over) = Output::with(|it| (it.json.0.len(), it.is_turn_over));
            if is_turn_over {
                cx.waker().wake_by_ref();
                return Poll::Pending;
            }
            let filled = self.waiting.poll_next_unpin(cx);
            if filled.is_pending() && Output::with(|it| !it.is_turn_over && may_go_on(it)) {
                return Poll::Ready(Ok(()));
            }
            let Some((piece, outcome)) = ready!(filled) else { return Poll::Ready(Ok(())) };
            Output::with(|output| output.waiting -= 1);
            self.pieces[piece] = outcome.and_then(|()| cut(end))?;
        }
    }
}

impl<F> Drop for Aside<'_, F> {
    fn drop(&mut self) {
        Output::with_if_any(|output| {
            let bytes = self.pieces.iter().map(Vec::len).sum();
            output.aside = output.aside.saturating_sub(bytes);
            output.waiting = output.waiting.saturating_sub(self.waiting.len());
        });
    }
}

/// Takes the end of the output away. It is still charged for.
fn cut(start: usize) -> Outcome<Vec<u8>> {
    Output::with(|output| {
        let piece = output.json.0.split_off(start);
        output.aside += piece.len();
        output.charge().map(|()| piece)
    })
}

struct Gap<'a, F> {
    piece: usize,
    value: Slot<'a, F>,
}

impl<F: Future> Future for Gap<'_, F> {
    type Output = (usize, F::Output);

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<Self::Output> {
        self.value.poll(cx).map(|outcome| (self.piece, outcome))
    }
}

enum Slot<'a, F> {
    Lent(Pin<&'a mut Option<F>>),
    Boxed(Pin<Box<Option<F>>>),
}

impl<F: Future> Slot<'_, F> {
    fn room(&mut self) -> Pin<&mut Option<F>> {
        match self {
            Self::Lent(room) => room.as_mut(),
            Self::Boxed(room) => room.as_mut(),
        }
    }

    fn poll(&mut self, cx: &mut Context) -> Poll<F::Output> {
        self.room().as_pin_mut().map_or(Poll::Pending, |value| value.poll(cx))
    }
}
