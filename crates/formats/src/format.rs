//! The names of the formats. Each has its reader in `readers/`.

use cascadeboard_model::keywords;

// Help and the OpenAPI document list the values of `--as` in this order.
keywords! {
    pub enum Format {
        Native = "native",
        Wow = "wow",
        ServiceNow = "servicenow",
        Table = "table",
        Inspect = "inspect",
        LmEval = "lm-eval",
        OpenAiBatch = "openai-batch",
        AnthropicBatch = "anthropic-batch",
        ActionJudge = "action-judge",
        EnterpriseOpsGym = "enterpriseops-gym",
        Aewm = "aewm",
    }
}

impl Format {
    /// Whether it has one change a row, and so may come as CSV and takes `--column`.
    pub(crate) fn is_table(self) -> bool {
        matches!(self, Self::Table | Self::ServiceNow)
    }
}
