//! Runs jobs side by side if the world has threads, and in turn if not.

#[cfg(feature = "threads")]
use std::sync::{Arc, Mutex, PoisonError};

/// The calling thread, and any that help it. Clones share the helpers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Workers {
    #[cfg(feature = "threads")]
    helpers: Option<Arc<Helpers>>,
}

/// Fields are dropped in order: the pool tells its threads to end, and then they are waited for.
#[cfg(feature = "threads")]
#[derive(Debug)]
struct Helpers {
    pool: rayon_core::ThreadPool,
    _threads: Threads,
}

/// None outlives this, so that a library that holds a world can be unloaded.
#[cfg(feature = "threads")]
#[derive(Debug, Default)]
struct Threads(Vec<std::thread::JoinHandle<()>>);

#[cfg(feature = "threads")]
impl Drop for Threads {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}

#[cfg(feature = "threads")]
impl Workers {
    const MOST: usize = 64;

    /// Does without helpers where the system won't start them.
    pub(crate) fn new(count: usize) -> Self {
        let mut threads = Threads::default();
        let builder = rayon_core::ThreadPoolBuilder::new()
            .num_threads(count.clamp(1, Self::MOST) - 1)
            .spawn_handler(|helper| {
                let name = format!("lockstride-world-{}", helper.index());
                threads.0.push(std::thread::Builder::new().name(name).spawn(|| helper.run())?);
                Ok(())
            });
        let pool = (count > 1).then(|| builder.build().ok()).flatten();
        Self { helpers: pool.map(|pool| Arc::new(Helpers { pool, _threads: threads })) }
    }

    pub(crate) fn count(&self) -> usize {
        1 + self.helpers.as_ref().map_or(0, |helpers| helpers.pool.current_num_threads())
    }

    /// Each thread takes the next job once it is free.
    pub(crate) fn run<J: Send>(&self, jobs: impl Iterator<Item = J>, work: impl Fn(J) + Sync) {
        let Some(helpers) = &self.helpers else { return jobs.for_each(work) };
        let jobs: Vec<_> = jobs.collect();
        let (threads, jobs) = (self.count().min(jobs.len()), Mutex::new(jobs.into_iter()));
        let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work_all = || std::iter::from_fn(next).for_each(&work);
        helpers.pool.in_place_scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| work_all()));
            work_all();
        });
    }
}

#[cfg(not(feature = "threads"))]
impl Workers {
    pub(crate) fn count(&self) -> usize {
        1
    }

    pub(crate) fn run<J: Send>(&self, jobs: impl Iterator<Item = J>, work: impl Fn(J) + Sync) {
        jobs.for_each(work);
    }
}
