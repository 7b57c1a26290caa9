//! The names of a study's settings, with their labels, help and defaults.

use super::fields::{Key, Kind};
use crate::recruitment::Recruitment;
use crate::tasks::Task;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Setting {
    Slug,
    Title,
    Task,
    ImageSet,
    FirstImages,
    ImagesPerWorker,
    CaptionsPerImage,
    Benchmark,
    CaptionsFrom,
    ItemsPerWorker,
    AnswersPerItem,
    PlantedPercent,
    Among,
    LookalikesBy,
    Transcriber,
    PublishRecordings,
    Recruitment,
    ParticipantParameter,
    ReturnUrl,
    ScreenOutUrl,
    SubmissionsPerParticipant,
    Estimate,
    AbandonAfter,
    IdleAfter,
    HourlyRate,
    Currency,
    BonusCap,
    FeePercent,
    Budget,
    CompletionCode,
    NoConsentCode,
    ScreenOutCode,
    ExcludeParticipantsOf,
    VerifyArrivals,
    Contact,
    Protocol,
    Consent,
    Debrief,
    Language,
    NoAiNotice,
    BlockPasting,
    DoubleLabelPercent,
    MissSamplePercent,
}

impl Setting {
    /// These cannot change once workers have begun. They decide which images share a batch, how
    /// people are told apart, and the currency of the pay.
    pub const FIXED_ONCE_BEGUN: [Self; 8] = [
        Self::Benchmark,
        Self::CaptionsFrom,
        Self::PlantedPercent,
        Self::ItemsPerWorker,
        Self::ImageSet,
        Self::ImagesPerWorker,
        Self::Recruitment,
        Self::Currency,
    ];

    /// Returns the key that names where this task's items come from.
    pub fn source_of(task: Task) -> Self {
        match task {
            Task::Caption => Self::ImageSet,
            Task::Benchmark => Self::Benchmark,
            Task::Check | Task::Guess => Self::CaptionsFrom,
        }
    }

    /// Returns the key for the size of a batch.
    pub fn items_per_worker(task: Task) -> Self {
        if task.makes_captions() {
            Self::ImagesPerWorker
        } else {
            Self::ItemsPerWorker
        }
    }

    /// Returns the key for the number of workers who get each item.
    pub fn responses_per_item(task: Task) -> Self {
        if task.makes_captions() {
            Self::CaptionsPerImage
        } else {
            Self::AnswersPerItem
        }
    }

    /// Tells whether it has any effect on a study with this task.
    pub fn belongs_to(self, task: Task) -> bool {
        match self {
            Self::ImageSet | Self::Benchmark | Self::CaptionsFrom => self == Self::source_of(task),
            Self::PlantedPercent => task == Task::Check,
            Self::Among => task == Task::Guess,
            Self::LookalikesBy => task == Task::Guess || task.makes_captions(),
            Self::BlockPasting => task.description().has_text,
            Self::ItemsPerWorker | Self::AnswersPerItem => !task.makes_captions(),
            Self::FirstImages
            | Self::ImagesPerWorker
            | Self::CaptionsPerImage
            | Self::DoubleLabelPercent
            | Self::Transcriber
            | Self::PublishRecordings
            | Self::MissSamplePercent => task.makes_captions(),
            _ => true,
        }
    }

    /// Tells whether it has any effect on a study that recruits in this way.
    pub fn applies_to(self, recruitment: Recruitment) -> bool {
        match self {
            Self::FeePercent | Self::NoConsentCode | Self::ScreenOutCode | Self::VerifyArrivals => {
                recruitment == Recruitment::Prolific
            }
            Self::ParticipantParameter | Self::ScreenOutUrl => recruitment == Recruitment::Panel,
            Self::ReturnUrl => recruitment != Recruitment::Prolific,
            Self::ExcludeParticipantsOf => recruitment.has_ids(),
            _ => true,
        }
    }

    /// Returns the help that suits a study that recruits in this way.
    pub fn help_for(self, recruitment: Recruitment) -> &'static str {
        match self {
            _ if recruitment == Recruitment::Prolific => self.help(),
            Self::Recruitment => {
                "With invited, each person has a link of their own. With panel, their id is in the link. With open, anyone can take part."
            }
            Self::HourlyRate => {
                "Paid for the estimate, and as a bonus for any time beyond it. 0 for an unpaid study."
            }
            Self::BonusCap => {
                "The largest bonus that one worker can earn. Without it, 10 in USD or GBP, and otherwise at least 40 minutes’ pay."
            }
            Self::Currency => "An ISO code, such as EUR or JPY.",
            Self::CompletionCode => "Shown to those who finish, if there is one.",
            _ => self.help(),
        }
    }
}

impl Key for Setting {
    fn kind(self) -> Kind {
        match self {
            Self::FirstImages
            | Self::ImagesPerWorker
            | Self::CaptionsPerImage
            | Self::ItemsPerWorker
            | Self::AnswersPerItem
            | Self::SubmissionsPerParticipant
            | Self::DoubleLabelPercent
            | Self::PlantedPercent
            | Self::Among
            | Self::MissSamplePercent => Kind::Number,
            Self::ExcludeParticipantsOf => Kind::List,
            Self::VerifyArrivals
            | Self::NoAiNotice
            | Self::BlockPasting
            | Self::PublishRecordings => Kind::Flag,
            Self::Consent | Self::Debrief => Kind::Markdown,
            Self::Slug
            | Self::Title
            | Self::Task
            | Self::Benchmark
            | Self::ImageSet
            | Self::Estimate
            | Self::AbandonAfter
            | Self::IdleAfter
            | Self::HourlyRate
            | Self::Currency
            | Self::BonusCap
            | Self::FeePercent
            | Self::CompletionCode
            | Self::NoConsentCode
            | Self::ScreenOutCode
            | Self::Contact
            | Self::Recruitment
            | Self::ParticipantParameter
            | Self::ReturnUrl
            | Self::ScreenOutUrl
            | Self::Language
            | Self::CaptionsFrom
            | Self::Budget
            | Self::LookalikesBy
            | Self::Transcriber
            | Self::Protocol => Kind::Line,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Slug => "Short name",
            Self::Title => "Title",
            Self::Task => "Task",
            Self::Benchmark => "Benchmark",
            Self::CaptionsFrom => "Captions from",
            Self::PlantedPercent => "Planted items, %",
            Self::Among => "Photos to choose from",
            Self::LookalikesBy => "Lookalikes share the tag",
            Self::Transcriber => "Transcriber",
            Self::PublishRecordings => "Recordings may be published",
            Self::Budget => "Budget",
            Self::BlockPasting => "Block pasting",
            Self::ItemsPerWorker => "Items per worker",
            Self::AnswersPerItem => "Answers per item",
            Self::ImageSet => "Image set",
            Self::FirstImages => "Number of photos",
            Self::ImagesPerWorker => "Images per worker",
            Self::CaptionsPerImage => "Captions per image",
            Self::Recruitment => "Workers come from",
            Self::ParticipantParameter => "Parameter with the id",
            Self::ReturnUrl => "Return address",
            Self::ScreenOutUrl => "Screen-out address",
            Self::SubmissionsPerParticipant => "Batches per person",
            Self::Language => "Language",
            Self::NoAiNotice => "Ask workers not to use AI",
            Self::Estimate => "Estimated time",
            Self::AbandonAfter => "Abandoned after",
            Self::IdleAfter => "Idle after",
            Self::HourlyRate => "Hourly rate",
            Self::Currency => "Currency",
            Self::BonusCap => "Bonus cap",
            Self::FeePercent => "Prolific’s fee, %",
            Self::CompletionCode => "Completion code",
            Self::NoConsentCode => "No-consent code",
            Self::ScreenOutCode => "Screen-out code",
            Self::ExcludeParticipantsOf => "Turn away participants of",
            Self::VerifyArrivals => "Admit only real participants",
            Self::Contact => "Researcher’s contact",
            Self::Protocol => "Ethics protocol number",
            Self::Consent => "Consent text",
            Self::Debrief => "Debrief",
            Self::DoubleLabelPercent => "Label twice, %",
            Self::MissSamplePercent => "Sample without hits, %",
        }
    }

    fn help(self) -> &'static str {
        match self {
            Self::Slug => "Names the study in commands and in the link that workers follow.",
            Self::Title => "Workers see this.",
            Self::Task => {
                "What workers do: caption, benchmark, check or guess. A study keeps its task."
            }
            Self::CaptionsFrom => {
                "The study whose captions are shown. A check may name another check, and then gets its edits."
            }
            Self::PlantedPercent => {
                "The share of items that pair a photo with another’s caption, to test the checkers."
            }
            Self::Budget => {
                "The most that base pay, bonuses and fees may come to. Without it, there is no ceiling."
            }
            Self::BlockPasting => {
                "Workers cannot paste text from elsewhere. That also stops some assistive tools."
            }
            Self::Among => "The described photo and its lookalikes.",
            Self::LookalikesBy => {
                "A tag’s name. Without it, lookalikes share objects, or else colours and layout. A guess takes its source’s."
            }
            Self::Transcriber => {
                "An added model that turns speech into text. Without it, workers type what they said."
            }
            Self::PublishRecordings => {
                "The consent text then says so. Only those who agreed to that text have their voice exported."
            }
            Self::Benchmark => "The imported benchmark whose items workers answer.",
            Self::ItemsPerWorker => "How many items are on one worker’s page.",
            Self::AnswersPerItem => "How many workers answer each item.",
            Self::ImageSet => "The imported images to caption.",
            Self::FirstImages => "Taken from the start of the set. Without it, all.",
            Self::ImagesPerWorker => "How many photos are on one worker’s page.",
            Self::CaptionsPerImage => "In each condition.",
            Self::Recruitment => {
                "Prolific, a panel that puts an id in the link, open to anyone, or invited by name."
            }
            Self::ParticipantParameter => {
                "The part of the link that names the person, as id does in ?id=1234."
            }
            Self::ReturnUrl => {
                "Where finishers go next. {participant} stands for their id, and {code} for the completion code."
            }
            Self::ScreenOutUrl => {
                "Where those go who are screened out, fail the questions, or find no place. {participant} stands for their id."
            }
            Self::SubmissionsPerParticipant => {
                "The most that one person can do. They stay in their first condition."
            }
            Self::Language => "A tag such as de or zh-Hant, for the workers’ pages.",
            Self::NoAiNotice => "Adds a notice to the task page.",
            Self::Estimate => "How long one worker should take, such as 10m. It sets the base pay.",
            Self::AbandonAfter => "A batch is free again once its worker is silent for this long.",
            Self::IdleAfter => "Time stops counting once a worker does nothing for this long.",
            Self::HourlyRate => "Paid for the estimate, and as a bonus for any time beyond it.",
            Self::Currency => "USD or GBP, as on your Prolific account.",
            Self::BonusCap => "The largest bonus that one worker can earn. Without it, 10.00.",
            Self::FeePercent => "For showing costs: 33.3 for academics, 42.8 for companies.",
            Self::CompletionCode => "Must be the same as on Prolific. Needed to open the study.",
            Self::NoConsentCode => "For those who decline. Without it, they return the study.",
            Self::ScreenOutCode => {
                "For those whom the survey screens out. Without it, they return the study."
            }
            Self::ExcludeParticipantsOf => "Other studies’ short names, such as a pilot’s.",
            Self::VerifyArrivals => {
                "Looks each one up on Prolific, and refuses previews. Needs an API token."
            }
            Self::Contact => "A name and email address, shown on the consent page.",
            Self::Protocol => "Shown on the consent page.",
            Self::Consent => "Markdown. Without it, a standard text says what is stored.",
            Self::Debrief => "Markdown, shown to those who finished once the study has closed.",
            Self::DoubleLabelPercent => {
                "The share of hits that two reviewers label, to measure agreement."
            }
            Self::MissSamplePercent => {
                "The share of captions with no hit of a type that is reviewed for it too."
            }
        }
    }

    fn default_text(self) -> Option<&'static str> {
        match self {
            Self::Task => Some("caption"),
            Self::ImagesPerWorker | Self::ItemsPerWorker | Self::PlantedPercent => Some("10"),
            Self::CaptionsPerImage | Self::AnswersPerItem | Self::SubmissionsPerParticipant => {
                Some("1")
            }
            Self::Among => Some("4"),
            Self::Recruitment => Some("prolific"),
            Self::ParticipantParameter => Some("id"),
            Self::Language => Some("en"),
            Self::AbandonAfter => Some("45m"),
            Self::IdleAfter => Some("2m"),
            Self::Currency => Some("USD"),
            Self::FeePercent => Some("33.3"),
            Self::VerifyArrivals
            | Self::NoAiNotice
            | Self::BlockPasting
            | Self::PublishRecordings => Some("false"),
            Self::DoubleLabelPercent | Self::MissSamplePercent => Some("0"),
            Self::Slug
            | Self::Title
            | Self::Benchmark
            | Self::ImageSet
            | Self::FirstImages
            | Self::Estimate
            | Self::HourlyRate
            | Self::BonusCap
            | Self::CompletionCode
            | Self::NoConsentCode
            | Self::ScreenOutCode
            | Self::ExcludeParticipantsOf
            | Self::Contact
            | Self::Protocol
            | Self::Consent
            | Self::ReturnUrl
            | Self::ScreenOutUrl
            | Self::CaptionsFrom
            | Self::Budget
            | Self::LookalikesBy
            | Self::Transcriber
            | Self::Debrief => None,
        }
    }
}
