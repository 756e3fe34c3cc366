//! The store of a page's journals. One task does all its work on the database in order, so a session
//! reads what an earlier one of the same page was still writing.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::task::Poll;
use std::time::Duration;

use lockstride_replay::Cover;
use sync_wrapper::SyncWrapper;

use super::cards::{Cards, now};
use super::database::{Database, First, Tail};
use super::pieces::{Pieces, Start};
use crate::journal::store::{
    JOURNAL_LIFE, JournalBytes, JournalFile, JournalStore, JournalWrite, MAX_JOURNALS,
};

const TAKEN: &str = "another session has it open";

/// Making it asks nothing of the browser.
pub(crate) struct BrowserJournals;

/// It holds none of the browser's objects, so it is `Send`.
struct BrowserFile {
    game: String,
    id: String,
    hold: Hold,
    reading: Option<SyncWrapper<Receiver<JournalBytes>>>,
    writes: VecDeque<SyncWrapper<Receiver<Result<(), String>>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Hold {
    /// Another session has it, or there is no storage.
    Lacking,
    Unwritten,
    Written,
}

enum Job {
    Read(String, Sender<JournalBytes>),
    Write(String, Option<Start>, Pieces, Sender<Result<(), String>>),
    Remove(String),
    /// Makes the cards that are missing, and removes this game's old journals.
    Tidy(String),
}

/// Does the jobs.
#[derive(Default)]
struct Worker {
    database: Option<Database>,
    /// Of each journal whose last write has succeeded.
    tails: BTreeMap<String, Tail>,
}

thread_local! {
    static JOBS: RefCell<VecDeque<Job>> = RefCell::default();
    /// None while it is at work.
    static IDLE_WORKER: Cell<Option<Worker>> = Cell::new(Some(Worker::default()));
    static HAS_LISTED: Cell<bool> = const { Cell::new(false) };
}

impl JournalStore for BrowserJournals {
    fn list(&self, game: &str) -> Vec<(Cover, Duration)> {
        let Ok(cards) = Cards::of_page() else { return Vec::new() };
        if !HAS_LISTED.replace(true) {
            queue(Job::Tidy(game.into()));
        }
        let free = cards.free(&id(game, "")).into_iter().map(|(_, card)| card);
        let young = free.filter(|card| card.age(now()) < JOURNAL_LIFE);
        young.filter_map(|card| Some((Cover::read(&card.cover)?, card.age(now())))).collect()
    }

    fn open(&self, game: &str, name: &str) -> Box<dyn JournalFile> {
        let id = id(game, name);
        let is_held = Cards::of_page().is_ok_and(|cards| cards.take(&id));
        let hold = if is_held { Hold::Unwritten } else { Hold::Lacking };
        Box::new(BrowserFile {
            game: game.into(),
            id,
            hold,
            reading: None,
            writes: VecDeque::new(),
        })
    }
}

impl BrowserFile {
    /// The card comes first, as its token leads back even if the rest can't be written.
    fn begin(&mut self, write: JournalWrite) -> Result<(Option<Start>, Pieces), String> {
        let cards = Cards::of_page()?;
        let is_held = self.hold != Hold::Lacking || cards.take(&self.id);
        if !is_held {
            return Err(TAKEN.into());
        }
        if std::mem::replace(&mut self.hold, Hold::Written) != Hold::Written {
            queue(Job::Tidy(self.game.clone()));
        }
        if cards.is_another_tabs(&self.id) {
            return Err(TAKEN.into());
        }
        let (start, pieces) = Pieces::of(write)?;
        if let Some(start) = &start {
            cards.store(&self.id, start.cover.clone())?;
        }
        Ok((start, pieces))
    }
}

impl JournalFile for BrowserFile {
    fn is_taken(&self) -> bool {
        self.hold == Hold::Lacking && Cards::of_page().is_ok()
    }

    fn cover(&self) -> Option<Cover> {
        Cover::read(&Cards::of_page().ok()?.get(&self.id)?.cover)
    }

    fn read(&mut self) -> Poll<JournalBytes> {
        let reading = self.reading.get_or_insert_with(|| {
            let (done, bytes) = mpsc::channel();
            queue(Job::Read(self.id.clone(), done));
            SyncWrapper::new(bytes)
        });
        match reading.get_mut().try_recv() {
            Err(TryRecvError::Empty) => Poll::Pending,
            read => Poll::Ready(read.unwrap_or_default()),
        }
    }

    fn write(&mut self, _: Duration, write: JournalWrite) {
        let (done, result) = mpsc::channel();
        match self.begin(write) {
            Ok((start, pieces)) => queue(Job::Write(self.id.clone(), start, pieces, done)),
            Err(reason) => drop(done.send(Err(reason))),
        }
        self.writes.push_back(SyncWrapper::new(result));
    }

    fn poll_write(&mut self, _: Duration) -> Poll<Result<(), String>> {
        let oldest = self.writes.front_mut();
        let Some(result) = oldest.and_then(|it| it.get_mut().try_recv().ok()) else {
            return Poll::Pending;
        };
        self.writes.pop_front();
        Poll::Ready(result)
    }

    fn remove(self: Box<Self>) {
        if let Ok(cards) = Cards::of_page()
            && self.hold != Hold::Lacking
            && !cards.is_another_tabs(&self.id)
        {
            cards.remove(&self.id);
            queue(Job::Remove(self.id.clone()));
        }
    }
}

/// It can't wait for its writes, which go on without it.
impl Drop for BrowserFile {
    fn drop(&mut self) {
        if let (Ok(cards), Hold::Unwritten | Hold::Written) = (Cards::of_page(), self.hold) {
            cards.release(&self.id);
        }
    }
}

fn id(game: &str, name: &str) -> String {
    format!("{game}/{name}")
}

fn queue(job: Job) {
    JOBS.with_borrow_mut(|jobs| jobs.push_back(job));
    let Some(mut worker) = IDLE_WORKER.take() else { return };
    js_sys::futures::spawn_local(async move {
        while let Some(job) = JOBS.with_borrow_mut(VecDeque::pop_front) {
            if worker.run(job).await.is_err() {
                // The browser closes a connection when the site's data is cleared.
                worker.database = None;
            }
        }
        IDLE_WORKER.set(Some(worker));
    });
}

impl Worker {
    /// Nobody may be waiting for its answer any more. What a removal leaves is tidied up later.
    async fn run(&mut self, job: Job) -> Result<(), String> {
        match job {
            Job::Read(id, done) => {
                let database = self.database().await?;
                let setup = database.read_setup(&id).await?;
                let _ =
                    done.send(JournalBytes { setup, journal: database.read(&id, u32::MAX).await? });
                Ok(())
            }
            Job::Write(id, start, pieces, done) => {
                let written = self.write(id, start, pieces).await;
                let _ = done.send(written.clone());
                written
            }
            Job::Remove(id) => self.remove(&id).await,
            Job::Tidy(game) => self.tidy(&game).await,
        }
    }

    async fn write(
        &mut self,
        id: String,
        start: Option<Start>,
        pieces: Pieces,
    ) -> Result<(), String> {
        let earlier = self.tails.remove(&id);
        let (first, tail) = match start {
            Some(Start { cover, packer, keeps_setup }) => {
                (Some(First { cover, keeps_setup }), Tail::new(packer))
            }
            None => (None, earlier.ok_or("an earlier write has failed")?),
        };
        let tail = self.database().await?.write(&id, first, pieces, tail).await?;
        self.tails.insert(id, tail);
        Ok(())
    }

    async fn remove(&mut self, id: &str) -> Result<(), String> {
        self.tails.remove(id);
        self.database().await?.remove(id).await
    }

    async fn tidy(&mut self, game: &str) -> Result<(), String> {
        let cards = Cards::of_page()?;
        let restored = self.restore_cards(&cards).await;
        let free = cards.free(&id(game, "")).into_iter().enumerate();
        for (newer, (id, card)) in free {
            if newer >= MAX_JOURNALS || card.age(now()) >= JOURNAL_LIFE {
                cards.remove(&id);
                queue(Job::Remove(id));
            }
        }
        restored
    }

    /// A browser takes its time to put local storage on the disk, so a crash can lose a new card.
    async fn restore_cards(&mut self, cards: &Cards) -> Result<(), String> {
        let is_going = |id: &str| {
            JOBS.with_borrow(|jobs| {
                jobs.iter().any(|job| matches!(job, Job::Remove(it) if it == id))
            })
        };
        let database = self.database().await?;
        for id in database.ids().await?.into_iter().filter(|id| !cards.has(id)) {
            let cover = database.read(&id, 0).await?;
            if !cover.is_empty() && !cards.has(&id) && !is_going(&id) {
                cards.store(&id, cover)?;
            }
        }
        Ok(())
    }

    async fn database(&mut self) -> Result<&Database, String> {
        let database = match self.database.take() {
            Some(database) => database,
            None => Database::open().await?,
        };
        Ok(self.database.insert(database))
    }
}
