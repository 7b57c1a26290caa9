//! A release's metadata in Croissant 1.0.

use serde_json::{Value, json};

use super::contents::{Contents, Shard};
use super::shard::{ID_MEANING, IMAGE_MEANING, TAG_MEANING, TEXT_COLUMNS};

const PARQUET: &str = "application/x-parquet";

/// The terms that the format's context maps to its own namespace, each under its own name.
const TERMS: [&str; 26] = [
    "citeAs",
    "column",
    "equivalentProperty",
    "extract",
    "field",
    "fileObject",
    "fileProperty",
    "fileSet",
    "format",
    "includes",
    "isLiveDataset",
    "jsonPath",
    "key",
    "md5",
    "parentField",
    "path",
    "recordSet",
    "references",
    "regex",
    "repeated",
    "replace",
    "samplingRate",
    "separator",
    "source",
    "subField",
    "transform",
];

fn context() -> Value {
    let mut context = json!({
        "@language": "en",
        "@vocab": "https://schema.org/",
        "sc": "https://schema.org/",
        "cr": "http://mlcommons.org/croissant/",
        "rai": "http://mlcommons.org/croissant/RAI/",
        "dct": "http://purl.org/dc/terms/",
        "conformsTo": "dct:conformsTo",
        "data": { "@id": "cr:data", "@type": "@json" },
        "dataType": { "@id": "cr:dataType", "@type": "@vocab" },
        "examples": { "@id": "cr:examples", "@type": "@json" },
    });
    for term in TERMS {
        context[term] = format!("cr:{term}").into();
    }
    context
}

/// Each split is a set of records of its own.
pub(super) fn metadata(contents: &Contents, shards: &[Shard], tags: &[String]) -> Value {
    let options = &contents.options;
    let file = |shard: &Shard| json!({ "@type": "cr:FileObject", "@id": shard.path, "name": shard.path, "contentUrl": shard.path, "encodingFormat": PARQUET, "sha256": shard.sha256 });
    let mut distribution: Vec<_> = shards.iter().map(file).collect();
    let mut record_sets = Vec::new();
    for split in contents.splits.iter().map(|size| size.split) {
        let files = format!("{split}-shards");
        distribution.push(json!({ "@type": "cr:FileSet", "@id": files, "name": files, "encodingFormat": PARQUET, "includes": format!("data/{split}-*.parquet") }));
        let field = |name: &str, kind: &str, meaning: &str| {
            json!({
                "@type": "cr:Field",
                "@id": format!("{split}/{name}"),
                "name": name,
                "description": meaning,
                "dataType": kind,
                "source": { "fileSet": { "@id": files }, "extract": { "column": name } },
            })
        };
        let mut image = field("image", "sc:ImageObject", IMAGE_MEANING);
        image["source"]["transform"] = json!({ "jsonPath": "bytes" });
        let mut fields = vec![image, field("caption_id", "sc:Integer", ID_MEANING)];
        fields.extend(
            TEXT_COLUMNS
                .iter()
                .map(|column| field(column.name, "sc:Text", column.meaning)),
        );
        fields.extend(tags.iter().map(|name| field(name, "sc:Text", TAG_MEANING)));
        record_sets.push(json!({ "@type": "cr:RecordSet", "@id": split.to_string(), "name": split.to_string(), "field": fields }));
    }
    json!({
        "@context": context(),
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": options.name.as_str(),
        "description": format!("{}, collected with Tacit. README.md is its datasheet.", contents.size_in_words()),
        "version": options.version.to_string(),
        "datePublished": contents.day,
        "license": options.licence.url().unwrap_or_else(|| options.licence.to_string()),
        "inLanguage": contents.languages(),
        "citeAs": contents.citation(),
        "distribution": distribution,
        "recordSet": record_sets,
    })
}
