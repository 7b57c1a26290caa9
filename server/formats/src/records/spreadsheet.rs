//! What a spreadsheet does to cells, and what an export does to guard them.

use tacit_domain::parse::Invalid;

use super::record::cleaned;
use super::workbook;
use crate::table_writer::unguarded;

/// Tells an export that `--raw` wrote from any other, which has the byte-order mark or has been
/// through a spreadsheet.
pub fn may_be_guarded(file: &[u8]) -> bool {
    !str::from_utf8(file).is_ok_and(|text| !text.starts_with('\u{feff}') && text.ends_with("\r\n"))
}

/// Cleans a cell for storing, and refuses one that a spreadsheet has spoilt.
pub fn typed_text(cell: &str, is_guarded: bool) -> Result<String, Invalid> {
    let text = cleaned(if is_guarded { unguarded(cell) } else { cell });
    if is_spreadsheet_error(&text) {
        return Err(Invalid(format!(
            "a spreadsheet has replaced a cell’s text by {text}"
        )));
    }
    Ok(text)
}

fn is_spreadsheet_error(cell: &str) -> bool {
    // These are Excel's in English, German, French and Spanish, and then other programs'.
    const ERRORS: &str = "#NAME? #VALUE! #REF! #DIV/0! #N/A #NUM! #NULL! #SPILL! #CALC! #FIELD! \
        #BLOCKED! #CONNECT! #BUSY! #UNKNOWN! #GETTING_DATA #WERT! #BEZUG! #NV #ZAHL! #NOM? #VALEUR! \
        #NOMBRE! #NUL! #¿NOMBRE? #¡VALOR! #¡REF! #¡DIV/0! #N/D #¡NUM! #¡NULO! #ERROR! #DATA!";
    let is_libreoffices = cell
        .strip_prefix("Err:")
        .is_some_and(|code| code.parse::<u16>().is_ok());
    let is_listed = cell.starts_with('#') && ERRORS.split(' ').any(|error| error == cell);
    is_listed || is_libreoffices || cell == workbook::DATE
}
