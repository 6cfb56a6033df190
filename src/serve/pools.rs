//! Runs each request on its own thread, in one of two bounded pools, so none starves the rest.
//!
//! A request's quick [`Attempt`] runs in one pool, and its slow one in a smaller pool.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{Semaphore, oneshot};

use crate::api::Budget;
use crate::source::Diagnostic;
use crate::workbench::{Attempt, HandlerReply, WorkbenchError, fault};

const QUICK_TIME: Duration = Duration::from_secs(1);
const QUICK_WORKERS: usize = 8;
const SLOW_WORKERS: usize = 2;
const STACK_SIZE: usize = 64 << 20;

/// The work of one request, which runs again if it moves to the slow pool.
type Job = dyn Fn(&Attempt) -> HandlerReply + Send + Sync;

pub struct WorkerPools([WorkerPool; 2]);

struct WorkerPool {
    permits: Arc<Semaphore>,
    budget: Budget,
    time: Duration,
}

impl WorkerPools {
    pub fn new() -> Self {
        let pool = |workers, budget, time| WorkerPool {
            permits: Arc::new(Semaphore::new(workers)),
            budget,
            time,
        };
        Self([
            pool(QUICK_WORKERS, Attempt::QUICK, QUICK_TIME),
            pool(SLOW_WORKERS, Attempt::SLOW, Attempt::TIMEOUT),
        ])
    }

    pub async fn run(
        &self,
        job: impl Fn(&Attempt) -> HandlerReply + Send + Sync + 'static,
    ) -> HandlerReply {
        let ([quick, slow], job) = (&self.0, Arc::new(job));
        match quick.run(job.clone()).await {
            Err(WorkbenchError::OverBudget) => slow.run(job).await,
            reply => reply,
        }
    }
}

impl WorkerPool {
    async fn run(&self, job: Arc<Job>) -> HandlerReply {
        let acquired =
            tokio::time::timeout(Attempt::TIMEOUT, Arc::clone(&self.permits).acquire_owned()).await;
        let permit = acquired.ok().and_then(Result::ok).ok_or_else(busy_error)?;
        // A one-thread rayon pool keeps a parallel sweep or sample on this thread.
        let thread = rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_SIZE).build();
        // This future is dropped, and `waiting` with it, when the client disconnects.
        let (waiting, deadline) = (Arc::new(()), Instant::now() + self.time);
        let waiter = Arc::downgrade(&waiting);
        let is_cancelled =
            Arc::new(move || waiter.strong_count() == 0 || Instant::now() > deadline);
        let attempt = Attempt { budget: self.budget, is_cancelled };
        let (client, reply) = oneshot::channel();
        thread.map_err(|_| busy_error())?.spawn(move || {
            let reply = panic::catch_unwind(AssertUnwindSafe(|| job(&attempt)));
            drop(permit);
            _ = client.send(reply.unwrap_or_else(|_| Err(fault())));
        });
        reply.await.unwrap_or_else(|_| Err(fault()))
    }
}

fn busy_error() -> WorkbenchError {
    let message = "the workbench is busy with other large questions";
    Diagnostic::error("busy", message).help("Ask again in a moment.").into()
}

#[cfg(test)]
mod tests {
    use std::sync::RwLock;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    fn run(test: impl Future<Output = ()>) {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(test);
    }

    #[test]
    fn a_panic_ends_only_its_own_question() {
        run(async {
            let pools = WorkerPools::new();
            for _ in 0..=QUICK_WORKERS {
                let reply = pools.run(|_| panic!("on purpose")).await;
                let Err(WorkbenchError::Diagnostics(diagnostics)) = reply else {
                    panic!("{reply:?}")
                };
                assert_eq!(diagnostics[0].placed.code, "fault");
            }
            assert_eq!(pools.run(|_| Ok(7.into())).await.unwrap(), 7);
        });
    }

    #[test]
    fn huge_questions_take_turns_while_quick_ones_are_answered() {
        static GATE: RwLock<()> = RwLock::new(());
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let huge = |attempt: &Attempt| {
            if attempt.budget.steps == 0 {
                return Err(WorkbenchError::OverBudget);
            }
            STARTED.fetch_add(1, Ordering::SeqCst);
            drop(GATE.read());
            Ok("huge".into())
        };
        let (pools, write_guard) = (Arc::new(WorkerPools::new()), GATE.write());
        run(async move {
            let ask = |pools: Arc<WorkerPools>| tokio::spawn(async move { pools.run(huge).await });
            let waiting: Vec<_> = (0..3 * QUICK_WORKERS).map(|_| ask(pools.clone())).collect();
            while STARTED.load(Ordering::SeqCst) < SLOW_WORKERS {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            assert_eq!(pools.run(|_| Ok("quick".into())).await.unwrap(), "quick");
            assert_eq!(STARTED.load(Ordering::SeqCst), SLOW_WORKERS);
            drop(write_guard);
            for question in waiting {
                assert_eq!(question.await.unwrap().unwrap(), "huge");
            }
        });
    }

    #[test]
    fn work_stops_once_nobody_waits_for_it() {
        run(async {
            let pools = WorkerPools::new();
            let endless = |attempt: &Attempt| {
                while !(attempt.is_cancelled)() {
                    std::hint::spin_loop();
                }
                Err(WorkbenchError::OverBudget)
            };
            let waited = tokio::time::timeout(Duration::ZERO, pools.0[1].run(Arc::new(endless)));
            assert!(waited.await.is_err());
            let all_free = pools.0[1].permits.acquire_many(SLOW_WORKERS as u32);
            assert!(tokio::time::timeout(Attempt::TIMEOUT / 2, all_free).await.is_ok());
        });
    }
}
