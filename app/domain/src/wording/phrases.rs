//! The table of every sentence that a worker sees.
//!
//! A row is a phrase, the studies that show it if not all do, and its English text. Another text may
//! follow for `open` or `invited` studies, or for all that recruit `elsewhere` than on Prolific. The phrase's name
//! in snake case is its key under `[text]` in study files, so it must never change.
//!
//! The line above a section says whether the browser's bundle has it, which would otherwise grow with every phrase.
//!
//! No text may mention the bonus, since workers who know of it write more.

#[cfg(feature = "server")]
use crate::recruitment::Recruitment;

/// The part of the workers' pages that a phrase belongs to.
#[cfg(feature = "server")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum Section {
    Consent,
    Survey,
    Questions,
    #[strum(to_string = "Microphone check")]
    Microphone,
    Task,
    /// The recorder's script is given these.
    Recording,
    /// The task's script is given these phrases, and no others.
    #[strum(to_string = "While typing")]
    Typing,
    #[strum(to_string = "Last page")]
    LastPage,
    /// The last page's script is given these.
    Comment,
    #[strum(to_string = "When someone cannot go on")]
    DeadEnds,
}

/// Which studies show a phrase.
#[cfg(feature = "server")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShownIf {
    Always,
    Prolific,
    Elsewhere,
    Panel,
    Open,
    /// All but open studies.
    HasIds,
    PaidElsewhere,
    UnpaidElsewhere,
    ScreenOutUrl,
    Returning,
    Survey,
    SurveyBefore,
    SurveyAfter,
    Screening,
    SurveyInStandardConsent,
    Questions,
    /// Tasks with a text box, and tasks with choices.
    Text,
    Choices,
    /// Tasks in which workers write captions, and in which they check them.
    Writing,
    Checking,
    Guessing,
    /// Tasks that show another study's captions.
    OthersCaptions,
    Among,
    Speech,
    NoPasting,
    Characters,
    MaxWords,
    NoAiNotice,
    StandardConsent,
    Debrief,
}

macro_rules! phrases {
    ($(#[$kept:meta] $section:ident {
        $($phrase:ident $(if $shown_if:ident)? = $text:literal
            $(, open $open:literal)? $(, invited $invited:literal)? $(, elsewhere $elsewhere:literal)?;)*
    })*) => {
        /// One sentence or label of the workers' pages.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
        #[cfg_attr(feature = "server", derive(strum::EnumString, strum::VariantArray))]
        #[strum(serialize_all = "snake_case")]
        pub enum Phrase {
            $($(#[$kept] $phrase,)*)*
        }

        #[cfg(feature = "server")]
        impl Phrase {
            pub fn section(self) -> Section {
                match self {
                    $($(Self::$phrase)|* => Section::$section,)*
                }
            }

            pub fn shown_if(self) -> ShownIf {
                match self {
                    $($(Self::$phrase => [$(ShownIf::$shown_if,)? ShownIf::Always][0],)*)*
                }
            }

            /// Returns the built-in text for a study that recruits in this way.
            pub fn english(self, recruitment: Recruitment) -> &'static str {
                match self {
                    $($(
                        $(Self::$phrase if recruitment == Recruitment::Open => $open,)?
                        $(Self::$phrase if recruitment == Recruitment::Invited => $invited,)?
                        $(Self::$phrase if recruitment != Recruitment::Prolific => $elsewhere,)?
                        Self::$phrase => $text,
                    )*)*
                }
            }
        }
    };
}

phrases! {
    #[cfg(feature = "server")]
    Consent {
        Preview = "This is a preview.";
        PreviewMeaning = "What you write here is not counted, paid or exported.";
        TakesAbout = "This takes about {time}.";
        YourPay if PaidElsewhere = "You are paid {amount} for it.";
        Unpaid if UnpaidElsewhere = "It is unpaid, apart from any credit or reward that your invitation named.",
            open "It is unpaid.";
        Minutes = "{count} minutes";
        MinutesOne = "{count} minute";
        Seconds = "{count} seconds";
        SecondsOne = "{count} second";
        ConsentInvitation if StandardConsent = "You are invited to write descriptions of photos for a research study. If a photo does not load or upsets you, you can report it and move on.";
        ConsentStored if StandardConsent = "## What is stored\n\n- What you write, including drafts, and any report or comment that you make.\n- When you were active on the page, when you left it, and how many characters you pasted.\n- Whether you used a phone, a tablet or a computer.";
        ConsentAnswers if SurveyInStandardConsent = "Your answers to the researcher’s questions.";
        ConsentIds if StandardConsent = "Your Prolific ids, so that you can be paid.",
            open "A cookie in your browser, which leads you back to your work.",
            invited "The name under which you were invited.",
            elsewhere "The id in the link that brought you here, and perhaps a cookie in your browser, which leads you back to your work.";
        ConsentUse if StandardConsent = "Your keystrokes and your IP address are not stored. Your descriptions may be published and used to train and test computer models, without your Prolific ids. Please leave personal details out of them.\n\nYou must be 18 or older to take part.",
            open "Your keystrokes and your IP address are not stored. Your descriptions may be published and used to train and test computer models. Please leave personal details out of them.\n\nYou must be 18 or older to take part.",
            invited "Your keystrokes and your IP address are not stored. Your descriptions may be published and used to train and test computer models, without your name. Please leave personal details out of them.\n\nYou must be 18 or older to take part.",
            elsewhere "Your keystrokes and your IP address are not stored. Your descriptions may be published and used to train and test computer models, without your id. Please leave personal details out of them.\n\nYou must be 18 or older to take part.";
        ConsentVoice if Speech = "## Your voice\n\nYou need a microphone, which the next page checks. You may be asked to speak your descriptions, and **your voice is then recorded**. The researchers can listen to the recordings, and may send them to a service that turns speech into text. People can be recognised by their voice.";
        ConsentVoicePrivate if Speech = "The recordings are not published or passed on for any other use.";
        ConsentVoicePublished if Speech = "The recordings may be published, and used to train and test computer models.";
        ConsentWithdrawal = "## If you change your mind\n\nTaking part is voluntary. To withdraw at any time, return your submission on Prolific. To have what you wrote erased, also after finishing, send the researcher a message through Prolific.",
            open "## If you change your mind\n\nTaking part is voluntary. To withdraw at any time, close the page. To have what you wrote erased, also after finishing, send the researcher your own link, which the next page shows.",
            elsewhere "## If you change your mind\n\nTaking part is voluntary. To withdraw at any time, close the page. To have what you wrote erased, also after finishing, write to the researcher.";
        Contact = "Contact";
        EthicsProtocol = "Ethics protocol";
        ConsentChanged = "This text has just changed. Please read it again.";
        TermsChanged if Returning = "The time or the pay has changed since you last took part.";
        BegunElsewhere if Panel = "Work under your id was begun in another browser. To carry on with it, use that browser, or the link of your own that its page showed. Or agree below, and start again here with empty boxes.";
        WhoTitle if Open = "Have you been here before?";
        WhoReason if Open = "Someone has already taken part in this study in this browser. Each person can take part once.";
        WhoSame if Open = "Yes, go to my work";
        WhoOther if Open = "No, I am someone else";
        WhoWarning if Open = "If someone else starts here, the earlier work stays saved, but only its own link will lead to it.";
        Agree = "I agree to take part";
        Disagree = "I do not agree";
        WelcomeBack if Returning = "Welcome back. There are more photos for you to describe, under the terms that you agreed to before.";
        DescribeMore if Returning = "Describe more photos";
        SeeLastPage if Returning = "See the last page of your earlier work";
    }
    #[cfg(feature = "server")]
    Survey {
        SurveyLead if SurveyBefore = "Before you begin, please answer these questions.";
        SurveyAfterTitle if SurveyAfter = "Your work is saved";
        SurveyAfterLead if SurveyAfter = "Please answer these last questions. The next page then tells you how to complete the study.";
        OptionalQuestion if Survey = "(optional)";
        SendAnswers if Survey = "Continue";
        SkipSurvey if SurveyAfter = "Continue without answering";
        AnswerMissing if Survey = "Please answer this question.";
        AnswerTooLong if Survey = "Please shorten this to {count} characters.";
        SurveyChanged if Survey = "The questions have just changed. Please read them again, and check your answers.";
        ScreenedOutTitle if Screening = "You cannot take part in this study";
        ScreenedOutReason if Screening = "From your answers, you are not among the people whom it is looking for. Thank you for your time.";
    }
    #[cfg(feature = "server")]
    Questions {
        QuestionsLead if Questions = "Please read the instructions, and answer these questions about them. You have two tries.";
        AnswerAll if Questions = "Please answer every question. That was not counted as a try.";
        WrongAnswer if Questions = "At least one answer is wrong. Please read the instructions again. You have one more try.";
        CheckAnswers if Questions = "Continue";
        FailedTitle if Questions = "You cannot take part in this study";
        FailedReason if Questions = "Your answers did not match the instructions, in two tries. Thank you for your time.";
    }
    #[cfg(feature = "server")]
    Microphone {
        MicrophoneTitle if Speech = "Check your microphone";
        MicrophoneLead if Speech = "Everyone in this study needs one. Press the button, allow the microphone, and say a sentence or two. This sound is not kept.";
        CheckMicrophone if Speech = "Check my microphone";
        MicrophoneListening if Speech = "Listening. Please say a sentence or two…";
        MicrophoneWorks if Speech = "Your microphone works.";
        AfterMicrophone if Speech = "Continue";
        MicrophoneSilent if Speech = "No speech was heard. Check that the microphone is not muted, move closer to it, and try again.";
        MicrophoneUnreachable if Speech = "The study cannot be reached. Check your connection and try again.";
        WithoutMicrophone if Speech = "Without a microphone you cannot take part.";
    }
    #[cfg(feature = "server")]
    Task {
        Instructions = "Instructions";
        Rule if Writing = "Write as much as the instructions call for, and {rule} for each photo.";
        RuleWithMaximum if MaxWords = "Write as much as the instructions call for, and use {rule} for each photo.";
        SpeakRule if Speech = "Speak your description of each photo. Then make sure that its box holds what you said.";
        SpeakForRule if Speech = "Speak your description of each photo, for at least {time}. Long pauses do not count. Then make sure that its box holds what you said.";
        SpokenLength if Speech = "That text needs {rule}.";
        WhatYouSaid if Speech = "What you say appears here. Please correct any mistakes.";
        TypeWhatYouSaid if Speech = "When you have spoken, type what you said.";
        AmongRule if Among = "Each of your photos is marked among similar ones. Describe it so that someone else could pick it out. They will see the photos in another order and with no mark, so do not say where it stands among them. Press any photo to enlarge it.";
        YourPhoto if Among = "Describe this one";
        Lookalike if Among = "Similar photo {number}";
        PhotoToChoose if Guessing = "Photo {letter}";
        RuleForCharacters if Characters = "Also use at least {length}, not counting spaces.";
        NoAi if NoAiNotice = "Please write in your own words, without ChatGPT or any other AI tool. This study is about how people describe photos.";
        OwnLink if Elsewhere = "Keep this link. It leads back to your work, also on another device:";
        StartAnew if Open = "Not your work? Start as someone else";
        DescribePhoto = "Describe photo {number} of {total}";
        WhichFits if Choices = "Which caption fits the photo best?";
        CaptionIsRight if Checking = "It is right";
        CaptionIsEdited if Checking = "I have corrected it";
        CaptionIsWrong if Checking = "It is wrong";
        GivenText if Checking = "The description as you got it";
        ItemWithdrawn if OthersCaptions = "This description has been withdrawn, and needs no answer.";
        NoPasting if NoPasting = "Please write in the boxes yourself. Text from elsewhere cannot be pasted into them.";
        Enlarge = "Enlarge";
        Close = "Close";
        ReportProblem = "Report a problem with this photo";
        ProblemWithPhoto = "Problem with photo {number}";
        NoProblem = "No problem";
        PhotoDoesNotLoad = "The photo does not load";
        PhotoIsUpsetting = "The photo is upsetting";
        ReportHint = "You can finish without describing a photo that you report. Anything in its box is then read as a note to the researcher.";
        PhotoHidden = "This photo is hidden, because you reported it as upsetting.";
        EarlierText if Text = "Your earlier text for this photo";
        Save = "Save";
        Finish = "Finish";
        NotFinishedTitle = "Not finished yet: {title}";
        PageWasOld = "Not finished yet: that page was an old one. Please check your saved text below, and press Finish again.";
        NotSavedTitle = "Not saved yet";
        NotSavedReason = "The fault is on our side. This page holds all your text, so keep it open.";
        TryAgain = "Try again";
    }
    #[cfg(feature = "server")]
    Recording {
        Record if Speech = "Record";
        RecordMore if Speech = "Add more";
        StopRecording if Speech = "Stop";
        RecordKey if Speech = "Or press the R key.";
        SoundLevel if Speech = "Sound level";
        YourRecording if Speech = "Your recording";
        StartAgain if Speech = "Start again";
        ConfirmStartAgain if Speech = "Delete this photo’s recording and text, and start again?";
        SpokenSoFar if Speech = "{count} of {min} seconds spoken";
        SpokenEnough if Speech = "{count} seconds spoken";
        NothingHeard if Speech = "No speech was heard. Check that the microphone is not muted, and speak closer to it.";
        SoundNotSent if Speech = "Some sound is not saved yet. Check your connection: it is sent as soon as it can be.";
        SoundRefused if Speech = "Some sound could not be kept. Listen to your recording, and add what is missing.";
        RecorderUnreachable if Speech = "The study cannot be reached, so nothing was deleted. Check your connection and try again.";
        RecordingIsFull if Speech = "This recording is as long as it can be.";
        Transcribing if Speech = "Your words will appear in the box. You need not wait: you can go on and finish, or type them yourself.";
        TranscriptOffer if Speech = "Since you have typed yourself, this was not put in the box:";
        AddTranscript if Speech = "Add it to the box";
        NoWordsRecognised if Speech = "No words were recognised. Please type what you said.";
        MicrophoneMissing if Speech = "No microphone was found, or another program is using it. Connect one or close that program, and try again.";
        MicrophoneRefused if Speech = "The browser may not use the microphone. Allow it, with the symbol beside the address or in your device’s settings, and try again.";
        MicrophoneUnsupported if Speech = "This browser cannot record here. Turn JavaScript on, or open the link in a recent Chrome, Firefox, Safari or Edge.";
        MicrophoneLost if Speech = "The microphone has stopped. What you said until then is kept.";
    }
    #[cfg(true)]
    Typing {
        Photo = "Photo {number}";
        PhotoNotLoaded = "Photo {number} has not loaded yet. Trying again…";
        EnlargedPhoto = "Enlarged photo";
        Words if Text = "{count} words";
        WordsOne if Text = "{count} word";
        Characters if Characters = "{count} characters";
        CharactersOne if Characters = "{count} character";
        AtLeast if Writing = "at least {length}";
        Between if MaxWords = "{min} to {length}";
        Ready if Writing = "ready";
        MoreNeeded if Writing = "{count} more needed";
        Reported = "Reported · no description needed";
        TooShort if Text = "Write at least {length}. This has {count}.";
        TooLong if MaxWords = "Use at most {length}. This has {count}.";
        FarTooLong if Text = "This is too long. Shorten it to 10,000 characters.";
        NothingChosen if Choices = "Choose one of these. If you cannot tell, guess.";
        NotSpoken if Speech = "Record more of this description.";
        FromRecording if Speech = "Ready · your recording’s words will be added";
        NotEdited if Checking = "The description is unchanged. Correct it in the box, or choose another answer.";
        EditedAfterAll if Checking = "You have changed the description. Say that you have corrected it, or put it back as you got it.";
        NotPasted if NoPasting = "Nothing was pasted. Please write this yourself.";
        Progress = "{ready} of {total} ready";
        GoToUnfinished = "Go to first unfinished";
        LeftToFix = "Not finished yet: {count} descriptions to fix.";
        LeftToFixOne = "Not finished yet: {count} description to fix.";
        SaveByHand = "Press Save to keep new text";
        SavesAsYouType = "Saves as you type";
        Saving = "Saving…";
        Saved = "Saved";
        Retrying = "Not saved yet, retrying";
        Submitting = "Sending your work…";
        Unreachable = "The study cannot be reached. Check your connection and try again. Your text is still here.";
        ChooseText = "Choose which text to keep";
        OtherText = "Different text for this photo was saved in another tab or on another device:";
        UseOtherText = "Use that text";
        KeepThisText = "Keep the text in this box";
    }
    #[cfg(true)]
    LastPage {
        ThanksTitle = "Thank you";
        Thanks = "Thank you. Your descriptions are saved.";
        OtherVersionKept = "You also typed another version of some text, as in a second tab or on a second device. It is kept apart, and does not count.";
        OneStepLeft = "One step is left: return to Prolific to complete your submission.",
            elsewhere "One step is left: press the button, so that your taking part is recorded.";
        ReturnIfNotYet if Debrief = "If you have not yet done so, return to Prolific to complete your submission.",
            elsewhere "If you have not yet done so, press the button, so that your taking part is recorded.";
        ReturnButton = "Return to Prolific", elsewhere "Complete the study";
        YourCode = "If the button does not work, enter this code on Prolific:",
            elsewhere "Your completion code is:";
        NoCodeYet if Prolific = "The completion code will appear here once the study has one.";
        CodeIsForStaff if Prolific = "A preview shows the completion code only to a researcher who is signed in.";
        HeldTitle = "Your work is saved, and waits for the researcher";
        HeldReason = "You reported most of the photos, so the researcher will look at this work before it is rewarded.";
        HeldAdvice = "Go back to Prolific, and hand in your submission with the code NOCODE. The researcher will then decide on it. If you would rather not wait, choose “Cancel participation” there.",
            elsewhere "You can say below what went wrong. Open your link again in a few days: this page will then show the decision, and any step that is left. You can also write to the researcher.";
        RefusedTitle = "This work was not accepted";
        RefusedAdvice = "Please return the study on Prolific by choosing “Cancel participation”. If you disagree, message the researcher there.",
            elsewhere "If you disagree, write to the researcher.";
        AllDone if Elsewhere = "That is all. You can close this page.";
        MoreIsOptional if Returning = "If you like, you can first describe more photos. You will come back to this step afterwards.";
        MoreLater if Returning = "The study is paused. There may be more photos for you later.";
        YourName if Open = "If you write to the researcher, say that you are {name}.";
        AboutThisStudy if Debrief = "About this study";
        CommentLabel = "Anything to tell the researcher? (optional)";
        SendComment = "Send comment";
        CommentSaved = "Your comment is saved.";
        CommentTooLong = "This is longer than 5,000 characters.";
    }
    #[cfg(true)]
    Comment {
        SendingComment = "Sending…";
        CommentNotSent = "Your comment has not been sent. Check your connection and try again.";
    }
    #[cfg(feature = "server")]
    DeadEnds {
        Leave = "Please go back to Prolific and return the study by choosing “Cancel participation”. Returning a study does not count against you.",
            elsewhere "You can close this page. If you have a question, ask whoever invited you.";
        ScreenOutAdvice if ScreenOutUrl = "Please press the button, so that whoever invited you knows.";
        ScreenOutButton if ScreenOutUrl = "Leave the study";
        BrokenLinkTitle = "This link does not work";
        BrokenLinkReason = "Part of it is missing or has been changed, or the work that it led to is gone.";
        BrokenLinkAdvice = "Please open the study again from Prolific, which leads back to any work of yours. If you see this page again, message the researcher through Prolific.",
            elsewhere "Please open the study again by the link that you were given. If you see this page again, tell whoever invited you.";
        NotAcceptedYetTitle if Panel = "Please accept the task first";
        NotAcceptedYetReason if Panel = "This link is only for looking, and has no id of yours.";
        NotAcceptedYetAdvice if Panel = "Accept the task where you found it, and then open its link again.";
        NotOpenTitle = "This study is not open yet";
        NotOpenReason = "It is still being set up.";
        PausedTitle = "This study is paused";
        PausedReason = "It is not taking new participants for now.";
        PausedAdvice = "Please come back in a few minutes, by the same link. If it is still paused, return the study on Prolific by choosing “Cancel participation”, which does not count against you.",
            elsewhere "Please come back later, by the same link.";
        ClosedTitle = "This study is closed";
        ClosedReason = "It no longer takes participants.";
        FullTitle = "This study is full";
        FullReason = "It has all the participants that it needs.";
        DeclinedTitle = "You have declined to take part";
        DeclinedReason = "That is fine. Thank you for considering it.";
        AgreedEarlierTitle = "You agreed to take part earlier";
        AgreedEarlierReason = "What you have written so far is saved.";
        AgreedEarlierAdvice = "To withdraw, return the study on Prolific by choosing “Cancel participation”, and message the researcher if you want your text erased. To carry on, open the study again from Prolific.",
            elsewhere "To withdraw, close this page, and write to the researcher if you want your text erased. To carry on, open the study’s link again.";
        TookPartTitle if HasIds = "You have already taken part";
        TookPartReason if HasIds = "Each person can take part in this study once.",
            elsewhere "Someone has already taken part under the id in this link.";
        TookPartAdvice if HasIds = "To carry on with earlier work, use the link that you first came by. Otherwise, please return the study on Prolific by choosing “Cancel participation”.",
            elsewhere "To see your last page again, use the same browser as then, or the link of your own that the page showed. If you cannot, or if it was not you, write to the researcher.";
        NoMorePhotosReason if Returning = "There are no more photos for you in this study. Thank you for your work.";
        ErasedTitle = "What you wrote has been erased";
        ErasedReason = "Only the record of your time and of any pay is kept.";
        ErasedAdvice = "If you had not finished, please return the study on Prolific by choosing “Cancel participation”. If you did not ask for this, message the researcher there.",
            elsewhere "If you did not ask for this, write to the researcher.";
        NotRealTitle if Prolific = "Prolific does not know this link";
        NotRealReason if Prolific = "This study admits only those whom Prolific has sent, and no previews.";
        NotRealAdvice if Prolific = "Please open the study again from Prolific. If you see this page again, message the researcher there.";
        RelatedStudyTitle = "You have already taken part in a related study";
        RelatedStudyReason = "This one needs people who are new to the task.";
        TooManyTitle = "Please try again in a minute";
        TooManyReason = "Very many people have just arrived from your network.";
        TooManyAdvice = "Wait a minute, then open the study again from Prolific.",
            elsewhere "Wait a minute, then open the study’s link again.";
    }
}
