//! A browser without scripts. It follows no redirect by itself, and keeps only the cookie that it is given.

use std::sync::LazyLock;

use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder, multipart};
use scraper::{ElementRef, Html, Selector};

/// All tests share this client, because it is slow to make. It keeps no connection, since each test
/// has its own runtime.
static CLIENT: LazyLock<Client> = LazyLock::new(|| {
    tacit_clients::tls::install_provider();
    Client::builder()
        .redirect(Policy::none())
        .no_proxy()
        .pool_max_idle_per_host(0)
        .build()
        .unwrap()
});

#[derive(Clone)]
pub struct Browser {
    base: String,
    headers: HeaderMap,
}

impl Browser {
    pub fn new(base: &str) -> Self {
        Self {
            base: base.to_owned(),
            headers: HeaderMap::new(),
        }
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.insert(name, value.parse().unwrap());
        self
    }

    pub async fn sign_in(self, name: &str, password: &str) -> Self {
        let answer = self
            .post("/login", &[("name", name), ("password", password)])
            .await;
        assert_eq!(answer.status, 303, "{}", answer.text());
        self.with_cookie_of(&answer)
    }

    pub fn with_cookie_of(self, answer: &Page) -> Self {
        self.with_header(
            "cookie",
            answer.header("set-cookie").split(';').next().unwrap(),
        )
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        CLIENT
            .request(method, format!("{}{path}", self.base))
            .headers(self.headers.clone())
    }

    pub async fn get(&self, path: &str) -> Page {
        Page::of(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, fields: &[(&str, &str)]) -> Page {
        self.post_raw(
            path,
            form_urlencoded::Serializer::new(String::new())
                .extend_pairs(fields)
                .finish(),
        )
        .await
    }

    pub async fn post_raw(&self, path: &str, body: String) -> Page {
        let request = self.request(Method::POST, path).body(body);
        Page::of(request.header(CONTENT_TYPE, "application/x-www-form-urlencoded")).await
    }

    /// Posts the fields of a page as they stand, but for `changes`.
    pub async fn submit(&self, path: &str, page: &Page, changes: &[(&str, &str)]) -> Page {
        let fields = page.fields();
        let kept = fields
            .iter()
            .filter(|(name, _)| !changes.iter().any(|(changed, _)| changed == name));
        let kept: Vec<_> = kept
            .map(|(name, value)| (name.as_str(), value.as_str()))
            .collect();
        self.post(path, &[changes, &kept].concat()).await
    }

    /// Posts a multipart form. Each file is its field, its path and its content.
    pub async fn upload(
        &self,
        path: &str,
        fields: &[(&str, &str)],
        files: &[(&str, &str, &[u8])],
    ) -> Page {
        let mut form = multipart::Form::new().percent_encode_noop();
        for &(name, value) in fields {
            form = form.text(name.to_owned(), value.to_owned());
        }
        for &(name, path, content) in files {
            form = form.part(
                name.to_owned(),
                multipart::Part::bytes(content.to_vec()).file_name(path.to_owned()),
            );
        }
        Page::of(
            self.request(Method::POST, path)
                .multipart(form.text("end", "")),
        )
        .await
    }

    pub async fn follow(&self, mut page: Page) -> Page {
        while page.status == 303 {
            page = self.get(page.location()).await;
        }
        page
    }
}

pub struct Page {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Page {
    pub async fn of(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let status = response.status().as_u16();
        let headers = response.headers().clone();
        Self {
            status,
            headers,
            body: String::from_utf8_lossy(&response.bytes().await.unwrap()).into(),
        }
    }

    pub fn header(&self, name: &str) -> &str {
        let value = self.headers.get(name);
        value
            .unwrap_or_else(|| panic!("no {name} in a {}: {}", self.status, self.text()))
            .to_str()
            .unwrap()
    }

    pub fn location(&self) -> &str {
        self.header("location")
    }

    pub fn text(&self) -> String {
        self.texts("body").concat()
    }

    pub fn texts(&self, selector: &str) -> Vec<String> {
        self.select(selector, |element| element.text().collect())
    }

    pub fn attributes(&self, selector: &str, name: &str) -> Vec<String> {
        self.select(selector, |element| element.attr(name).unwrap().to_owned())
    }

    #[track_caller]
    pub fn assert_says(&self, status: u16, words: &str) {
        let text = self.text();
        assert!(
            self.status == status && text.contains(words),
            "wanted {words:?}, got {}: {text}",
            self.status
        );
    }

    /// Returns the fields that a browser would post, without the buttons.
    fn fields(&self) -> Vec<(String, String)> {
        let controls = "input[name]:not([type=checkbox]), [checked], textarea, select";
        self.select(controls, |control| {
            let mut options = control.child_elements();
            let chosen = control
                .child_elements()
                .find(|option| option.attr("selected").is_some());
            let value = chosen
                .or_else(|| options.next())
                .unwrap_or(control)
                .attr("value");
            (
                control.attr("name").unwrap().into(),
                value.map_or_else(|| control.text().collect(), Into::into),
            )
        })
    }

    fn select<T>(&self, selector: &str, read: impl Fn(ElementRef<'_>) -> T) -> Vec<T> {
        Html::parse_document(&self.body)
            .select(&Selector::parse(selector).unwrap())
            .map(read)
            .collect()
    }
}
