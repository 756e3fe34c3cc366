//! Runs jobs side by side if the world has threads, and in turn if not.

#[cfg(feature = "threads")]
use std::sync::Arc;

/// The calling thread, and any that help it. Clones share the helpers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Workers {
    #[cfg(feature = "threads")]
    helpers: Option<Arc<rayon_core::ThreadPool>>,
}

#[cfg(feature = "threads")]
impl Workers {
    const MOST: usize = 64;

    /// Does without helpers where the system won't start them.
    pub(crate) fn new(count: usize) -> Self {
        let builder = rayon_core::ThreadPoolBuilder::new()
            .num_threads(count.clamp(1, Self::MOST) - 1)
            .thread_name(|index| format!("lockstride-world-{index}"));
        Self { helpers: (count > 1).then(|| builder.build().ok()).flatten().map(Arc::new) }
    }

    pub(crate) fn count(&self) -> usize {
        1 + self.helpers.as_ref().map_or(0, |pool| pool.current_num_threads())
    }

    pub(crate) fn run<J: Send>(&self, mut jobs: impl Iterator<Item = J>, work: impl Fn(J) + Sync) {
        let Some(pool) = &self.helpers else { return jobs.for_each(work) };
        let (own, work) = (jobs.next(), &work);
        pool.in_place_scope(|scope| {
            jobs.for_each(|job| scope.spawn(move |_| work(job)));
            own.map(work);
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
