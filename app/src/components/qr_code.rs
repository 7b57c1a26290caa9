//! A link as a QR code, for a phone's camera.

use leptos::prelude::*;
use qrcodegen::{QrCode, QrCodeEcc};

use super::html::Prerender;

/// The standard asks for this many light modules around the code.
const MARGIN: i32 = 4;

/// Returns `None` if the link is too long for any code. It is dark on light in either colour scheme,
/// since not every camera reads the reverse.
pub fn qr_code(link: &str) -> Option<AnyView> {
    let code = QrCode::encode_text(link, QrCodeEcc::Medium).ok()?;
    let modules = (0..code.size()).flat_map(|y| (0..code.size()).map(move |x| (x, y)));
    let squares: Vec<_> = modules
        .filter(|&(x, y)| code.get_module(x, y))
        .map(|(x, y)| format!("M{} {}h1v1h-1z", x + MARGIN, y + MARGIN))
        .collect();
    let side = code.size() + 2 * MARGIN;
    let drawing = format!(
        r##"<path d="M0 0h{side}v{side}H0z" fill="#fff"/><path d="{}"/>"##,
        squares.concat()
    );
    let view = view! {
        <svg
            class="qr-code"
            role="img"
            aria-label="The link as a QR code"
            viewBox=format!("0 0 {side} {side}")
            inner_html=drawing
        ></svg>
    };
    Some(view.prerender())
}
