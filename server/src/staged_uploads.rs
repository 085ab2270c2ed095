//! Uploads that the import page has previewed, kept so that it need not send the files again.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use parking_lot::Mutex;

use crate::upload::Upload;

const LIFETIME: Duration = Duration::from_secs(30 * 60);
const MOST_UPLOADS: usize = 16;

/// The oldest first. An upload's files are removed once it is neither here nor being read.
#[derive(Default)]
pub struct StagedUploads(Mutex<VecDeque<(String, Arc<Upload>)>>);

impl StagedUploads {
    /// Returns the upload's id. Older ones make way, until all together hold at most `most_bytes`.
    pub fn add(self: &Arc<Self>, upload: Arc<Upload>, most_bytes: u64) -> String {
        let id: String = cascadeboard_board::new_id();
        let mut uploads = self.0.lock();
        uploads.push_back((id.clone(), upload));
        while uploads.len() > MOST_UPLOADS || uploads.iter().map(|(_, upload)| upload.bytes()).sum::<u64>() > most_bytes
        {
            uploads.pop_front();
        }
        let (staged, expired) = (Arc::downgrade(self), id.clone());
        tokio::spawn(async move {
            tokio::time::sleep(LIFETIME).await;
            staged.upgrade().inspect(|staged| staged.remove(&expired));
        });
        id
    }

    pub fn get(&self, id: &str) -> Option<Arc<Upload>> {
        self.0.lock().iter().find(|(own, _)| own == id).map(|(_, upload)| upload.clone())
    }

    pub fn remove(&self, id: &str) {
        self.0.lock().retain(|(own, _)| own != id);
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }
}
