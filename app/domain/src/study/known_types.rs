//! The types that Tacit has keywords and a guide for: the paper's four, and further ones in English.

use super::lexicon::ReasoningType;

/// It has commas between its keywords.
pub(super) struct KnownType {
    name: &'static str,
    keywords: &'static str,
    guide: &'static str,
}

pub(super) const PAPER: [KnownType; 4] = [
    KnownType {
        name: "spatial",
        keywords: "on top of,under,left of,right of",
        guide: "The words place one thing relative to another, and the photo agrees.\n\n\
         - **True:** “a cat *under* the table”, if it is there.\n\
         - **Not that sense:** “hats *under* $25”, “*under* construction”.\n\
         - **Not so in the image:** the cat is on the table.",
    },
    KnownType {
        name: "counting",
        keywords: "two,three,four,five,six,seven,eight,nine,ten,2,3,4,5,6,7,8,9,10",
        guide: "The number counts things that can be seen, and the count is right.\n\n\
         - **True:** “*three* ducks”, if there are three.\n\
         - **Not that sense:** “bus number *7*”, “at *ten* o’clock”.\n\
         - **Not so in the image:** there are four ducks.",
    },
    KnownType {
        name: "negation",
        keywords: "not,n't",
        guide: "The words deny something of the scene, and the photo agrees.\n\n\
         - **True:** “it is *not* raining”, on a dry day.\n\
         - **Not that sense:** “I do*n’t* know”, or a sign that reads “do *not* enter”.\n\
         - **Not so in the image:** it is plainly raining.",
    },
    KnownType {
        name: "temporal",
        keywords: "before,after",
        guide: "The words order events in time, and the photo bears that out.\n\n\
         - **True:** “a wet street *after* rain”.\n\
         - **Not that sense:** “she stands *before* the gate”, “he looks *after* the dog”.\n\
         - **Not so in the image:** nothing suggests that it has rained.",
    },
];

pub(super) const READY_MADE: [KnownType; 6] = [
    KnownType {
        name: "colour",
        keywords: "red,orange,yellow,green,blue,purple,pink,brown,black,white,grey,gray,beige,tan,teal,turquoise,maroon,navy,silver,golden",
        guide: "The word gives the colour of something that can be seen, and is right.\n\n\
         - **True:** “a *red* bus”, if it is red.\n\
         - **Not that sense:** “a peeled *orange*”, “a *black* and *white* photo”.\n\
         - **Not so in the image:** the bus is green.",
    },
    KnownType {
        name: "size",
        keywords: "big,bigger,biggest,large,larger,largest,huge,giant,enormous,small,smaller,smallest,little,tiny,miniature,tall,taller,short,shorter,long,wide,narrow",
        guide: "The word says how large something is, for its kind or beside another thing, and the photo agrees.\n\n\
         - **True:** “a *tiny* dog”, if it is one.\n\
         - **Not that sense:** “a *little* tired”, “a *long* day”.\n\
         - **Not so in the image:** the dog is large.",
    },
    KnownType {
        name: "material",
        keywords: "wood,wooden,metal,metallic,steel,iron,plastic,glass,stone,brick,concrete,marble,ceramic,porcelain,leather,wool,denim,cardboard,paper,wicker,rubber",
        guide: "The word says what something is made of, and it looks so.\n\n\
         - **True:** “a *wooden* bench”, if it is of wood.\n\
         - **Not that sense:** “a *glass* of wine”, “he reads the *paper*”.\n\
         - **Not so in the image:** the bench is plainly of metal.",
    },
    KnownType {
        name: "emotion",
        keywords: "happy,happily,sad,sadly,angry,excited,bored,scared,afraid,frightened,surprised,proud,proudly,worried,nervous,upset,calm,curious,cheerful,joyful,annoyed",
        guide: "The word says how a person or an animal feels, and their face or bearing shows it.\n\n\
         - **True:** “a *happy* child”, if the child is laughing.\n\
         - **Not that sense:** “a *calm* sea”, or a cake that reads “*Happy* birthday”.\n\
         - **Not so in the image:** the child is crying, or cannot be seen well enough.",
    },
    KnownType {
        name: "text",
        keywords: "says,saying,reads,written,printed,labeled,labelled,spells,spelling,the word,the words,lettering,inscription,inscribed",
        guide: "The caption tells what is written in the photo, and has it right.\n\n\
         - **True:** “a sign that *says* Stop”, if it does.\n\
         - **Not that sense:** “a woman *reads* a book”, “a *printed* shirt”.\n\
         - **Not so in the image:** the sign has other words.",
    },
    KnownType {
        name: "cause",
        keywords: "because,due to,so that,in order to,as a result,caused,causing,causes,thanks to,therefore,which is why",
        guide: "The words give a cause or a purpose of what is seen, and the photo bears that out.\n\n\
         - **True:** “the street is wet *because* it is raining”, if rain can be seen.\n\
         - **Not that sense:** “the train is *due to* leave”, “she gives *thanks to* him”.\n\
         - **Not so in the image:** nothing suggests rain.",
    },
];

impl From<KnownType> for ReasoningType {
    fn from(known: KnownType) -> Self {
        Self {
            name: known.name.into(),
            keywords: known.keywords.split(',').map(str::to_owned).collect(),
            guide: known.guide.to_owned(),
            is_exploratory: false,
        }
    }
}
