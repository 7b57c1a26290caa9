//! Row ids, each a type of its own so that they cannot be mixed up.

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub i64);

        impl std::str::FromStr for $name {
            type Err = std::num::ParseIntError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

ids!(
    AnswerSetId,
    AuditId,
    AuthorId,
    BatchId,
    BenchmarkId,
    CaptionId,
    CheckId,
    ConditionId,
    HitId,
    ImageId,
    ImageSetId,
    InvitationId,
    ItemId,
    JobId,
    LabelId,
    LabelImportId,
    PaymentId,
    ReviewerId,
    ScoredModelId,
    ShownId,
    StudyId,
    SubmissionId,
    TakeId,
    TokenId,
    UserId
);
