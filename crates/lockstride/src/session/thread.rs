//! A session on a thread of its own, behind a hand-off to the render thread.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::thread::JoinHandle;
use std::time::Duration;

use lockstride_loop::{
    AlphaClock, Clock, DrawTime, Emitted, FrameReader, FrameWriter, SystemClock, handoff,
};
use lockstride_proto::SendError;
use lockstride_session::{Cue, Notice, Status};

use crate::{Game, Session};

/// How often the session is updated. A job wakes it at once.
const UPDATE_INTERVAL: Duration = Duration::from_millis(4);
const MAX_JOBS: usize = 4096;
/// Events or notices that nobody takes are dropped beyond this many.
const MAX_UNTAKEN: usize = 1 << 16;

type Job<G> = Box<dyn FnOnce(&mut Session<G>) -> Result<(), SendError> + Send>;

/// A [`Session`] that runs on a thread of its own, so that a long tick never holds up a frame.
/// Neither thread waits for the other, and the reader never sees half a view.
///
/// ```
/// use lockstride::{Game, Session};
///
/// fn play<G: Game<Event: Send>>(session: Session<G>, draw: fn(u64, f32)) -> std::io::Result<()>
/// where
///     Session<G>: Send,
/// {
///     let mut thread = session.spawn(|session, tick: &mut u64| *tick = session.tick())?;
///     while !thread.status().is_over() {
///         let (&tick, alpha) = thread.latest();
///         draw(tick, alpha);
///     }
///     Ok(())
/// }
/// ```
pub struct SessionThread<G: Game, View> {
    views: FrameReader<Published<View>>,
    jobs: Option<SyncSender<Job<G>>>,
    events: Receiver<Emitted<G::Event>>,
    cues: Receiver<Cue<G::Event>>,
    notices: Receiver<Notice>,
    clock: SystemClock,
    /// The session's time goes on from where its last update left it.
    origin: Duration,
    thread: Option<JoinHandle<Session<G>>>,
}

#[derive(Clone)]
struct Published<View> {
    view: View,
    status: Status,
    alpha: Option<AlphaClock>,
    time: DrawTime,
}

/// The thread's side.
struct Worker<G: Game, View> {
    session: Session<G>,
    views: FrameWriter<Published<View>>,
    jobs: Receiver<Job<G>>,
    events: SyncSender<Emitted<G::Event>>,
    cues: SyncSender<Cue<G::Event>>,
    notices: SyncSender<Notice>,
}

impl<G: Game> Session<G>
where
    Self: Send,
    G::Event: Send,
{
    /// Moves the session to a thread of its own, which updates it by the machine's clock.
    ///
    /// Whenever there is something new to show, `make_view` is given the session and a view to fill
    /// for the render thread. That view is an older one, so overwrite all of it. The states to draw
    /// are those of the session's [`frame`](Session::frame).
    pub fn spawn<View: Clone + Default + Send + 'static>(
        self,
        make_view: impl FnMut(&Session<G>, &mut View) + Send + 'static,
    ) -> std::io::Result<SessionThread<G, View>> {
        let (writer, views) = handoff(Published {
            view: View::default(),
            status: self.status(),
            alpha: None,
            time: DrawTime::default(),
        });
        let (job_sender, jobs) = mpsc::sync_channel(MAX_JOBS);
        let (event_sender, events) = mpsc::sync_channel(MAX_UNTAKEN);
        let (cue_sender, cues) = mpsc::sync_channel(MAX_UNTAKEN);
        let (notice_sender, notices) = mpsc::sync_channel(MAX_UNTAKEN);
        let (clock, origin) = (SystemClock::new(), self.now);
        let worker = Worker {
            session: self,
            views: writer,
            jobs,
            events: event_sender,
            cues: cue_sender,
            notices: notice_sender,
        };
        let thread = std::thread::Builder::new().name("lockstride session".into());
        let thread = Some(thread.spawn(move || worker.run(clock, make_view))?);
        Ok(SessionThread {
            views,
            jobs: Some(job_sender),
            events,
            cues,
            notices,
            clock,
            origin,
            thread,
        })
    }
}

impl<G: Game, View> SessionThread<G, View> {
    /// The newest view, and how far to draw from its previous state (0) towards its newest (1).
    #[allow(clippy::disallowed_types, reason = "it is for drawing")]
    pub fn latest(&mut self) -> (&View, f32) {
        let (view, time) = self.latest_with_time();
        (view, time.alpha)
    }

    /// The same, with all that a [`Smoother`](crate::Smoother) needs.
    pub fn latest_with_time(&mut self) -> (&View, DrawTime) {
        let (now, published) = (self.origin + self.clock.now(), self.views.latest());
        let DrawTime { tick, rollbacks, .. } = published.time;
        let alpha = published.alpha.map_or(0.0, |clock| clock.alpha_at(now));
        (&published.view, DrawTime::new(tick, alpha, now, rollbacks))
    }

    /// What the session was doing when it made the newest view. It has ended if its thread panicked.
    pub fn status(&mut self) -> Status {
        if self.views.is_connected() { self.views.latest().status } else { Status::Ended }
    }

    /// Has the session send a command. If it refuses, a [`Notice::Denied`] says why.
    pub fn send(&self, command: G::Command) -> Result<(), SendError>
    where
        G::Command: Send,
    {
        self.run(move |session| session.send(command).map(drop))
    }

    /// Tells the session what its player [holds](Session::hold).
    pub fn hold(&self, command: G::Command, buttons: u64) -> Result<(), SendError>
    where
        G::Command: Send,
    {
        self.run(move |session| session.hold(command, buttons))
    }

    /// Has the session's thread do anything with it. An error comes back as a [`Notice::Denied`].
    pub fn run(
        &self,
        job: impl FnOnce(&mut Session<G>) -> Result<(), SendError> + Send + 'static,
    ) -> Result<(), SendError> {
        self.jobs.as_ref().ok_or(SendError::Ended)?.try_send(Box::new(job)).map_err(|error| {
            match error {
                TrySendError::Full(_) => SendError::QueueFull,
                TrySendError::Disconnected(_) => SendError::Ended,
            }
        })
    }

    /// Takes the events since the last call. Up to 65,536 wait.
    pub fn events(&self) -> impl Iterator<Item = Emitted<G::Event>> {
        self.events.try_iter()
    }

    /// Takes the [cues](crate::Frame::cues) since the last call. Up to 65,536 wait.
    pub fn cues(&self) -> impl Iterator<Item = Cue<G::Event>> {
        self.cues.try_iter()
    }

    /// Takes the notices since the last call. Up to 65,536 wait.
    pub fn notices(&self) -> impl Iterator<Item = Notice> {
        self.notices.try_iter()
    }

    /// Ends the thread after the jobs that it has been given, and gives the session back. If the
    /// thread panicked, so does this.
    pub fn stop(mut self) -> Session<G> {
        self.jobs = None;
        let thread = self.thread.take().expect("only dropping takes the thread otherwise");
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl<G: Game, View> Drop for SessionThread<G, View> {
    fn drop(&mut self) {
        self.jobs = None;
        // Waits, so that the session has closed its files before the process can end.
        drop(self.thread.take().map(JoinHandle::join));
    }
}

impl<G: Game, View> std::fmt::Debug for SessionThread<G, View> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SessionThread").field("game", &G::NAME).finish_non_exhaustive()
    }
}

impl<G: Game, View> Worker<G, View> {
    fn run(
        mut self,
        clock: SystemClock,
        mut make_view: impl FnMut(&Session<G>, &mut View),
    ) -> Session<G> {
        let origin = self.session.now;
        let mut shown = None;
        loop {
            // An error shows in the status, and stays in the session.
            drop(self.session.update(origin + clock.now()));
            let session = &mut self.session;
            // What nobody takes is dropped once the queues are full.
            for event in session.simulation.events.drain() {
                drop(self.events.try_send(event));
            }
            for cue in session.simulation.options.cues.iter_mut().flat_map(|cues| cues.drain()) {
                drop(self.cues.try_send(cue));
            }
            let (notices, time) = (session.frame().notices(), session.frame().draw_time());
            for notice in notices {
                drop(self.notices.try_send(notice.clone()));
            }
            let now =
                Some((session.tick(), session.hash(), session.status(), time.tick, time.rollbacks));
            if now != shown || !notices.is_empty() || session.current().is_none() {
                let published = self.views.stale_mut();
                make_view(session, &mut published.view);
                published.status = session.status();
                published.alpha = session.alpha;
                published.time = time;
                shown = now;
                self.views.publish();
            }
            let first = match self.jobs.recv_timeout(UPDATE_INTERVAL) {
                Err(RecvTimeoutError::Disconnected) => return self.session,
                job => job.ok(),
            };
            for job in first.into_iter().chain(self.jobs.try_iter().take(MAX_JOBS)) {
                if let Err(error) = job(&mut self.session) {
                    drop(self.notices.try_send(Notice::denied(error)));
                }
            }
        }
    }
}
