//! The trait that every job implements.

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use tacit_domain::jobs::JobReport;

use super::job::Job;
use crate::{Error, Result};

/// What a job does. Whoever starts one builds a value and passes it to [`Job::run`].
#[async_trait]
pub(crate) trait Work: Send + Sized {
    /// What whoever waits for the job gets back.
    type Output: Send;

    /// Does what is left to do, in steps.
    async fn run(self, job: &mut Job) -> Result<Self::Output>;

    /// Builds the value again for a job that has been taken over, as a rule from its checkpoint. If
    /// the input was only with the process that died, it fails, and says what to do.
    async fn restore(job: &mut Job) -> Result<Self>;

    fn report(output: &Self::Output) -> JobReport;

    /// Says what has come of a job that failed, where the error alone would mislead.
    async fn effect_of_failure(_job: &Job, _error: &Error) -> Option<&'static str> {
        None
    }
}

impl Job {
    /// Runs the work, unless it could not be prepared, and ends the job with the result.
    pub(crate) async fn run<W: Work>(mut self, work: Result<W>) -> Result<W::Output> {
        let result = async { work?.run(&mut self).await }.await;
        match result {
            Ok(output) => {
                self.succeed(W::report(&output)).await;
                Ok(output)
            }
            Err(error) => {
                let Some(effect) = W::effect_of_failure(&self, &error).await else {
                    return self.fail(error).await;
                };
                let error = error.with_effect(effect.into());
                self.record_failure(&error).await;
                Err(error)
            }
        }
    }

    /// Runs a job that has been taken over.
    pub(crate) fn resume<'a, W: Work + 'a>(mut self) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let work = W::restore(&mut self).await;
            self.run(work).await.map(drop)
        })
    }
}
