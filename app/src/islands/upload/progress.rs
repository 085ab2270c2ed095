//! How far an upload has got.

use leptos::prelude::*;

#[component]
pub fn Progress(stage: RwSignal<Stage>) -> impl IntoView {
    let has_failed =
        move || matches!(*stage.read(), Stage::Disconnected | Stage::Changed { .. } | Stage::Refused { .. });
    view! {
        <div id="upload" hidden=move || matches!(*stage.read(), Stage::Idle)>
            <p id="upload-stage" role="status" class=move || has_failed().then_some("notice error")>
                {move || stage.read().text()}
            </p>
            <progress
                id="upload-progress"
                class="w-full"
                aria-labelledby="upload-stage"
                max="100"
                hidden=has_failed
                value=move || stage.read().percent()
            ></progress>
        </div>
    }
}

pub enum Stage {
    Idle,
    Uploading {
        percent: u32,
    },
    Previewing,
    Importing,
    Disconnected,
    /// A browser reads a file only as it was when it was chosen.
    Changed {
        file: String,
    },
    Refused {
        status: String,
    },
}

impl Stage {
    fn text(&self) -> String {
        match self {
            Self::Idle => String::new(),
            Self::Uploading { percent: 0 } => "Uploading…".into(),
            Self::Uploading { percent } => format!("Uploading… {percent}%"),
            Self::Previewing => "Reading…".into(),
            Self::Importing => "Reading, scoring and storing…".into(),
            Self::Disconnected => "The upload broke off. Check the connection, and try again.".into(),
            Self::Changed { file } => {
                format!("{file} has changed since you chose it. Choose it again: your settings are kept.")
            }
            Self::Refused { status } => format!("The server refused the upload: {status}"),
        }
    }

    /// `None` makes the bar indeterminate.
    fn percent(&self) -> Option<u32> {
        match self {
            Self::Uploading { percent } => Some(*percent),
            _ => None,
        }
    }
}
