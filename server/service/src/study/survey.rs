//! Changing a study's survey without changing what its answers mean.

use tacit_domain::collect::question_answers::SurveyStage;
use tacit_domain::study::Study;
use tacit_domain::study::survey::{Survey, When};
use tacit_store::Tx;
use tacit_store::collect::questions;

use crate::{Core, Error, Result};

/// Names the questions that a worker has answered.
pub async fn answered_questions(core: &Core, study: &Study) -> Result<Vec<String>> {
    let conn = &mut core.db.snapshot().await?;
    let mut names = Vec::new();
    for question in study.settings.survey.all() {
        if questions::is_answered(conn, study.id, &question.answer_key()).await? {
            names.push(question.name.clone());
        }
    }
    Ok(names)
}

/// Refuses to change or remove a question that has answers. If no question is left before the task,
/// it lets those go on who were at them.
pub(super) async fn prepare_change(tx: &mut Tx, before: &Study, new: &Survey) -> Result<()> {
    let old = &before.settings.survey;
    for question in old.all() {
        let kept = new.get(&question.name);
        if !kept.is_some_and(|kept| kept.asks_the_same_as(question))
            && questions::is_answered(tx, before.id, &question.answer_key()).await?
        {
            return Err(Error::conflict(format!(
                "workers have answered the survey question “{}”, so its name, time, text and options must stay; \
                 retire it, and add the new wording under another name",
                question.name
            )));
        }
    }
    if old.asks(When::Before) && !new.asks(When::Before) {
        questions::admit_all(tx, before.id, SurveyStage::once_admitted(new)).await?;
    }
    Ok(())
}
