//! The button that saves a chart as a PNG file.

use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{CanvasRenderingContext2d, HtmlAnchorElement, HtmlCanvasElement, HtmlImageElement};

use super::Disposable;
use crate::browser::clipboard::toast;

/// Sharp on a dense screen, and on a slide.
const SCALE: u32 = 2;

/// The browser draws the SVG file at `svg_url`, since it has the fonts for any name.
#[island]
pub fn DownloadPng(svg_url: String, file_name: String) -> impl IntoView {
    let click = move |_| {
        let (svg_url, file_name) = (svg_url.clone(), file_name.clone());
        spawn_local(async move {
            if save(&svg_url, &file_name).await.is_err() {
                toast("That failed. Reload the page, and try again.");
            }
        });
    };
    Disposable(view! {
        <button
            r#type="button"
            class="with-islands cursor-pointer"
            title="Download this chart as a PNG file"
            on:click=click
        >
            "PNG"
        </button>
    })
}

async fn save(svg_url: &str, file_name: &str) -> Result<(), JsValue> {
    let image = HtmlImageElement::new()?;
    // A browser keeps an image for as long as the page lives, and the figures may have changed.
    image.set_src(&format!("{svg_url}#{}", web_sys::js_sys::Date::now() as u64));
    JsFuture::from(image.decode()).await?;
    let (width, height) = (image.natural_width() * SCALE, image.natural_height() * SCALE);
    let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    canvas.set_width(width);
    canvas.set_height(height);
    let pen: CanvasRenderingContext2d = canvas.get_context("2d")?.ok_or(JsValue::NULL)?.unchecked_into();
    pen.draw_image_with_html_image_element_and_dw_and_dh(&image, 0.0, 0.0, width.into(), height.into())?;
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    link.set_href(&canvas.to_data_url()?);
    link.set_download(file_name);
    link.click();
    Ok(())
}
