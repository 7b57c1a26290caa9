//! A study's gallery, and the page of one of its photos.

use itertools::Itertools;
use strum::VariantArray;
use tacit_domain::accounts::Role;
use tacit_domain::results::export::Table;
use tacit_domain::results::gallery::{Order, Search};
use tacit_service::results::captions;

use crate::support::{Browser, EIGHT_WORDS, Page, Site, column};

const GALLERY: &str = "/admin/studies/pilot/captions";

/// More captions than any filter's shortlist holds, so that the searches take both of their ways.
#[tokio::test(flavor = "multi_thread")]
async fn every_filter_in_every_order_gives_what_the_export_does() {
    let site = Site::with_study(30, &["coco"], "").await;
    let row = |number: usize| {
        let text = ["A dog", "A café dog", "A big old dog"][number % 3];
        let more = if number.is_multiple_of(97) {
            " and two cats"
        } else {
            ""
        };
        format!(
            "named-coco,scene-{:03}.png,{text}{more} n{number},p{}",
            1 + number * 7 % 30,
            number % 50
        )
    };
    site.import_table(
        "captions",
        "condition,image,caption,worker",
        (0..10_500).map(row),
    );
    site.install
        .write("tags.csv", "image,scene\nscene-004.png,park");
    site.install.run("images tag set tags.csv");
    let all = site.export(Table::Captions, false).await;
    let number = |row: usize, name: &str| all[row][name].parse::<i64>().unwrap();
    let filters: [(&str, &dyn Fn(usize) -> bool); 7] = [
        ("", &|_| true),
        ("text=DOG", &|_| true),
        ("text=cafe", &|row| all[row]["caption"].contains("café")),
        ("min_words=3&max_words=5", &|row| number(row, "words") <= 5),
        ("worker=i0003", &|row| all[row]["worker"] == "i0003"),
        ("tag=scene%3Dpark", &|row| all[row]["tag_scene"] == "park"),
        ("type=counting&keyword=two&label=unlabelled", &|row| {
            all[row]["caption"].contains("two")
        }),
    ];
    let study = site.study().await;
    for ((query, passes), &order) in filters.into_iter().cartesian_product(Order::VARIANTS) {
        let pairs = form_urlencoded::parse(query.as_bytes()).collect_vec();
        let value = |name: &str| {
            pairs
                .iter()
                .find(|pair| pair.0 == name)
                .map_or("", |pair| &*pair.1)
        };
        let search = Search {
            order,
            ..Search::read(&value).unwrap()
        };
        let found = captions::search(&site.core, &study, &search, 3)
            .await
            .unwrap();

        let mut rows = (0..all.len()).filter(|&row| passes(row)).collect_vec();
        match order {
            Order::Photo => rows.sort_by_key(|&row| &all[row]["image"]),
            Order::Worker => rows.sort_by_key(|&row| &all[row]["worker"]),
            Order::Shortest | Order::Longest => rows.sort_by_key(|&row| number(row, "words")),
            Order::Newest | Order::Condition => {}
        }
        if matches!(order, Order::Newest | Order::Longest) {
            rows.reverse();
        }
        let tiles = rows.chunk_by(|&a, &b| all[a]["image"] == all[b]["image"]);
        let mut expected = tiles
            .map(|rows| (number(rows[0], "caption_id"), rows.len()))
            .collect_vec();
        if !found.is_complete {
            expected.truncate(found.tiles.len().max(3));
        }
        let tiles = found
            .tiles
            .iter()
            .map(|tile| (tile.first_caption.0, tile.captions));
        assert_eq!(tiles.collect_vec(), expected, "{query} {order:?}");
    }
}

/// Sends the one form that this selector finds, with more fields.
async fn send(staff: &Browser, path: &str, form: &str, more: &[(&str, &str)]) -> Page {
    send_from(staff, &staff.get(path).await, path, form, more).await
}

async fn send_from(
    staff: &Browser,
    page: &Page,
    path: &str,
    form: &str,
    more: &[(&str, &str)],
) -> Page {
    let hidden = format!("{form} [type=hidden]");
    let [names, values] = ["name", "value"].map(|attribute| page.attributes(&hidden, attribute));
    let fields = names
        .iter()
        .zip(&values)
        .map(|(name, value)| (name.as_str(), value.as_str()));
    staff
        .post(path, &fields.chain(more.iter().copied()).collect_vec())
        .await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_photos_page_rules_and_sets_aside_in_place_and_its_keys_follow_the_search() {
    let site = Site::with_study(3, &["coco"], "").await;
    let texts = [
        "Two dogs run along a wide sandy beach",
        EIGHT_WORDS,
        "Three cats sleep on a warm stone wall",
    ];
    site.worker(1).await.submit("finish", &texts, &[]).await;
    let staff = site.staff(Role::Researcher).await;
    staff
        .get(GALLERY)
        .await
        .assert_says(200, "3 captions of 3 photos");
    let unlabelled = staff
        .get(&format!("{GALLERY}?label=unlabelled"))
        .await
        .attributes(".tiles a", "href");
    let [first, second] = &unlabelled[..] else {
        panic!("{unlabelled:?}")
    };
    let next = async || {
        staff
            .get(first)
            .await
            .attributes("[data-key=ArrowRight]", "href")
    };
    assert_eq!(next().await, [second.as_str()]);

    assert!(
        send(&staff, first, ".hit", &[("verdict", "false")])
            .await
            .location()
            .starts_with(first)
    );
    assert_eq!(
        column(&site.export(Table::Labels, false).await, "ruling"),
        ["true"]
    );
    assert_eq!(
        staff
            .get(&format!("{GALLERY}?label=false"))
            .await
            .texts(".tiles li")
            .len(),
        1
    );
    assert_eq!(next().await, [second.replace("at=1", "at=0")]);
    send(&staff, first, ".hit", &[("verdict", "true")]).await;
    let page = staff.get(first).await;
    for _ in 0..2 {
        send_from(&staff, &page, first, ".hit", &[("verdict", "undo")]).await;
    }
    let labels = site.export(Table::Labels, false).await;
    assert_eq!(column(&labels, "label"), ["false"]);
    send(&staff, first, ".hit", &[("verdict", "undo")]).await;
    assert!(site.export(Table::Labels, false).await.is_empty());

    let aside = "article > details:last-of-type";
    send(&staff, first, aside, &[("reason", " ")])
        .await
        .assert_says(422, "Back to the gallery");
    send(&staff, first, aside, &[("reason", "Wrong photo")]).await;
    staff
        .get(GALLERY)
        .await
        .assert_says(200, "2 captions of 2 photos");
    staff
        .get(&format!("{GALLERY}?set_aside=true"))
        .await
        .assert_says(200, "1 caption of 1 photo");
    send(
        &staff,
        first,
        ".is-set-aside .actions",
        &[("action", "take_back")],
    )
    .await;
    assert_eq!(site.export(Table::Captions, false).await.len(), 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_menus_offer_only_the_signals_that_workers_have_and_a_worker_is_found_by_id() {
    let site = Site::with_study(3, &["coco"], "captions_per_image = 2").await;
    let staff = site.staff(Role::Researcher).await;
    let menus = staff.get(GALLERY).await.attributes("select", "name");
    assert_eq!(menus, ["type", "label", "order", "keyword"]);
    site.finish_after(10, [1]).await;
    let other = site.worker(2).await;
    site.wait(600);
    let texts = [
        "A red bus waits at an empty stop",
        "Some bread lies on a blue kitchen table",
        "The old man feeds pigeons in a park",
    ];
    other.submit("finish", &texts, &[]).await;

    assert_eq!(
        staff.get(GALLERY).await.texts("[name=signal] option"),
        ["any", "Same caption"]
    );
    let by_id = format!("worker={}", crate::support::ids(1).participant);
    for filter in ["signal=same_caption", &by_id] {
        let page = staff.get(&format!("{GALLERY}?{filter}")).await;
        assert_eq!(page.texts(".tiles .caption"), [EIGHT_WORDS; 3]);
    }
    staff
        .get(&format!("{GALLERY}?worker=nobody"))
        .await
        .assert_says(422, "“nobody” is not");
}
