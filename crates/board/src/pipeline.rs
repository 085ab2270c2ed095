//! Works through a stream on every core, and takes the results in order.

use std::{num::NonZero, sync::mpsc::sync_channel, thread};

use parking_lot::Mutex;

use crate::{Error, Result};

/// `work` runs in parallel and `take` on the calling thread. Only a few items are in flight, so memory stays level.
///
/// The workers are threads of its own. On rayon's, a long import would keep every reader's question waiting.
pub fn in_order<T, R: Send>(
    items: impl Iterator<Item = Result<T>> + Send,
    work: impl Fn(T) -> Result<R> + Sync,
    mut take: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    // One more than there are cores, since the one that reads may be waiting for the disk.
    let workers = thread::available_parallelism().map_or(1, NonZero::get).min(16) + 1;
    let items = Mutex::new(items.fuse());
    thread::scope(|scope| {
        let (queue, results) = sync_channel(workers * 4);
        for _ in 0..workers {
            let (queue, items, work) = (queue.clone(), &items, &work);
            scope.spawn(move || {
                give_way();
                loop {
                    let mut items = items.lock();
                    let (done, result) = sync_channel(1);
                    // Queued under the lock, which is what keeps the order.
                    let Some(item) = items.next().filter(|_| queue.send(result).is_ok()) else { break };
                    drop(items);
                    _ = done.send(item.and_then(work));
                }
            });
        }
        drop(queue);
        results.into_iter().try_for_each(|result| take(result.recv().map_err(Error::internal)??))
    })
}

/// Lets readers go first where the cores are all busy. Only Linux gives each thread a priority of its own.
fn give_way() {
    #[cfg(target_os = "linux")]
    {
        use rustix::{process, thread::gettid};
        // About a quarter of a core that another thread wants too, so that a busy machine does not stall an import.
        const NICER_BY: i32 = 5;
        let own = Some(gettid());
        _ = process::getpriority_process(own).and_then(|nice| process::setpriority_process(own, nice + NICER_BY));
    }
}
