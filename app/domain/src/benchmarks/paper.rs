//! The figures of the paper's Table 2.

use super::Benchmark;

/// These are the types of the paper's benchmarks and their numbers of items, in the table's order.
const COLUMNS: [(&str, usize); 4] = [
    ("spatial", 412),
    ("negation", 802),
    ("counting", 507),
    ("temporal", 200),
];

/// Each row is a model with its accuracies, in percent.
pub(super) const PAPER_TABLE_2: [(&str, [f64; 4]); 20] = [
    ("CLIP ViT-B/32", [30.6, 11.5, 43.4, 58.5]),
    ("CLIP ViT-B/32, multilingual", [27.4, 15.5, 23.3, 51.5]),
    ("CLIP ViT-B/16", [27.7, 12.7, 48.1, 55.0]),
    ("CLIP ViT-L/14", [28.4, 12.3, 64.1, 52.0]),
    ("CLIP ViT-g/14", [28.4, 12.7, 59.0, 52.0]),
    ("CLIP ViT-H/14", [26.0, 13.2, 60.0, 59.0]),
    ("LLaVA-1.5-7B", [37.6, 33.4, 47.3, 72.5]),
    ("LLaVA-1.5-13B", [61.7, 28.4, 48.9, 74.5]),
    ("Molmo 7B-O", [75.5, 38.4, 77.5, 78.0]),
    ("Molmo 7B-D", [87.6, 41.3, 83.8, 80.5]),
    ("LLaVA-1.6-Mistral-7B", [60.0, 40.6, 52.9, 70.0]),
    ("Qwen-VL 7B-Chat", [47.1, 24.2, 84.6, 67.5]),
    ("Qwen2-VL 7B-Instruct", [98.3, 56.1, 85.8, 84.0]),
    ("GPT-4o", [91.5, 22.2, 90.9, 95.0]),
    ("o1", [97.6, 64.7, 88.2, 97.0]),
    ("Gemini 1.5 Flash", [98.5, 46.4, 84.6, 81.5]),
    ("Gemini 1.5 Pro", [92.0, 49.0, 87.8, 85.0]),
    ("Claude 3 Haiku", [65.5, 28.9, 83.4, 70.0]),
    ("Claude 3.5 Sonnet", [95.4, 42.0, 92.3, 83.5]),
    ("people", [100.0, 100.0, 100.0, 100.0]),
];

/// Returns the column of the paper's benchmark that has the same type and as many items.
pub(super) fn column_of(benchmark: &Benchmark) -> Option<usize> {
    COLUMNS
        .iter()
        .position(|&column| column == (benchmark.type_name.as_str(), benchmark.item_count))
}
