//! The figures that the paper reports, to show beside a study's or an audit's.

use crate::study::PaperRow;

/// Every list of figures here is in the order of these types.
pub const PAPER_TYPES: [&str; 4] = ["spatial", "counting", "negation", "temporal"];

/// A row of the paper's Table 1, in percent.
#[derive(Clone, Copy, Debug)]
pub struct PaperCorpus {
    pub name: &'static str,
    pub occurrence: [f64; 4],
    pub true_occurrence: [f64; 4],
}

pub const PAPER_TABLE_1: [PaperCorpus; 4] = [
    PaperCorpus {
        name: "LAION-2B",
        occurrence: [0.3, 8.8, 0.8, 0.9],
        true_occurrence: [0.1, 1.7, 0.1, 0.2],
    },
    PaperCorpus {
        name: "COCO",
        occurrence: [3.7, 10.8, 0.2, 0.2],
        true_occurrence: [3.7, 10.4, 0.1, 0.1],
    },
    PaperCorpus {
        name: "LLaVA-1.5 training mix",
        occurrence: [5.8, 12.4, 5.2, 1.7],
        true_occurrence: [4.7, 6.0, 1.4, 0.6],
    },
    PaperCorpus {
        name: "Molmo training mix",
        occurrence: [3.3, 28.8, 6.0, 2.9],
        true_occurrence: [2.2, 16.8, 3.2, 0.3],
    },
];

/// A row of the paper's Table 3, in percent.
#[derive(Clone, Copy, Debug)]
pub struct PaperCondition {
    pub name: &'static str,
    pub row: PaperRow,
    pub true_occurrence: [u8; 4],
}

pub const PAPER_TABLE_3: [PaperCondition; 5] = [
    PaperCondition {
        name: "COCO",
        row: PaperRow::Coco,
        true_occurrence: [8, 23, 2, 2],
    },
    PaperCondition {
        name: "LLaVA-1.5",
        row: PaperRow::Llava,
        true_occurrence: [17, 38, 3, 0],
    },
    PaperCondition {
        name: "PixMo",
        row: PaperRow::Pixmo,
        true_occurrence: [21, 43, 12, 1],
    },
    PaperCondition {
        name: "ours",
        row: PaperRow::Ours,
        true_occurrence: [14, 39, 52, 44],
    },
    PaperCondition {
        name: "COCO at 50 words",
        row: PaperRow::CocoAt50Words,
        true_occurrence: [20, 50, 0, 0],
    },
];
