//! The calls that make a draft, find one again and change it.

use reqwest::Method;
use serde::de::DeserializeOwned;
use tacit_domain::prolific::ProlificId;
use tacit_domain::study::Settings;
use tacit_domain::study::listing::{Listing, Project};

use super::requests::{Terms, to_json};
use super::responses::{self, Next, Page, ShortStudy, Titled, is_safe_in_url};
use super::{Client, Failure, Offer, Result, parse};

/// The limits of an account's lists of workspaces, projects and studies.
const MAX_PAGES: usize = 500;
const MAX_LIST_BYTES: usize = 32_000_000;

/// Returns the part of a link that names the study. The server's public address may have changed.
fn path_of(link: &str) -> Option<String> {
    Some(url::Url::parse(link).ok()?.path().to_owned())
}

impl Client {
    /// Lists the projects in all of the account's workspaces.
    pub async fn projects(&self) -> Result<Vec<Project>> {
        let mut projects = Vec::new();
        let workspaces = self.list::<Titled>("workspaces/").await?;
        for workspace in workspaces.iter().filter(|found| is_safe_in_url(&found.id)) {
            let currency = self.currency_of_workspace(&workspace.id).await?;
            let path = format!("workspaces/{}/projects/", workspace.id);
            let listed = match self.list::<Titled>(&path).await {
                Err(failure) if failure.is_denial() => continue,
                listed => listed?,
            };
            projects.extend(listed.into_iter().map(|Titled { id, title }| Project {
                id,
                title,
                workspace: workspace.title.clone(),
                currency: currency.clone(),
            }));
        }
        Ok(projects)
    }

    /// Looks for a draft that was made for this study, whose link is `url` and which has had these `codes`. The researcher
    /// may have published it since.
    pub async fn find_draft(
        &self,
        settings: &Settings,
        url: &str,
        codes: &[String],
    ) -> Result<Option<ProlificId>> {
        let has_status = |study: &ShortStudy, name| study.status.as_deref() == Some(name);
        let mut named = self.list::<ShortStudy>("studies/").await?;
        named.retain(|study| {
            let has_name = study.internal_name.as_deref() == Some(settings.slug.as_str())
                || study.name.as_ref() == Some(&settings.title);
            has_name && !has_status(study, "COMPLETED")
        });
        named.sort_by_key(|study| !has_status(study, "UNPUBLISHED"));
        // A copy of a study has its name and its code too, and a list gives no links.
        for id in named.iter().filter_map(|study| study.id.parse().ok()) {
            let path = format!("studies/{id}/");
            let Some(study) = self.find::<responses::Study>(&path).await? else {
                continue;
            };
            let leads_here = study.external_study_url.as_deref().and_then(path_of) == path_of(url);
            let theirs = study.listing(&id, None).codes;
            if leads_here && theirs.iter().any(|code| codes.contains(&code.to_string())) {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// Makes a draft, and returns its id. `url` is the link that workers follow.
    pub async fn create_study(
        &self,
        offer: &Offer<'_>,
        url: &str,
        project: &Project,
    ) -> Result<ProlificId> {
        let created: responses::Created = parse(
            &self
                .write("studies/", to_json(&offer.new_study(url, &project.id)))
                .await?,
        )?;
        created.id.parse().map_err(|_| Failure::Unreadable)
    }

    /// Sends the terms that have changed since those `last_sent`, which an earlier
    /// [`Offer::terms_as_json`] gave. Returns whether there was anything to change.
    pub async fn update_draft(
        &self,
        draft: &Listing,
        offer: &Offer<'_>,
        last_sent: Option<&str>,
    ) -> Result<bool> {
        let last_sent: Option<Terms> = last_sent.and_then(|json| serde_json::from_str(json).ok());
        let mut changes = offer.changes(last_sent.as_ref(), draft);
        if changes == Terms::default() {
            return Ok(false);
        }
        let path = format!("studies/{}/", draft.id);
        if let Some(codes) = &mut changes.completion_codes {
            let in_draft: responses::DraftCodes = self.read(self.url(&path)).await?;
            *codes = offer.merged_codes(
                last_sent.as_ref(),
                in_draft.completion_codes.unwrap_or_default(),
            );
        }
        self.send_json(Method::PATCH, &path, to_json(&changes))
            .await?;
        Ok(true)
    }

    /// Reads a whole list. Prolific's contract gives these no pages, but any that it links to are read.
    async fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let mut url = self.url(path);
        let mut all = Vec::new();
        let mut bytes = 0;
        for number in 1..=MAX_PAGES {
            let body = match self.read_text(url.clone()).await {
                Err(failure) if failure.is_not_found() && number > 1 => return Ok(all),
                body => body?,
            };
            bytes += body.len();
            let mut page: Page<T> = parse(&body)?;
            let is_empty = page.results.is_empty();
            all.append(&mut page.results);
            match page.next() {
                _ if bytes > MAX_LIST_BYTES => break,
                // Only the link's query is used, so that the token goes to no other host.
                Next::At(href) if !is_empty => {
                    url.set_query(Some(href.split_once('?').ok_or(Failure::Unreadable)?.1));
                }
                _ => return Ok(all),
            }
        }
        Err(Failure::EndlessList)
    }
}
