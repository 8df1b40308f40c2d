"""What participants read in the paper's template. The translations are machine-made."""

from collections.abc import Callable, Sequence

from survey.definition import Text

Translator = Callable[[str], Text]

TITLE = "Objects and cultures"
CONSENT = (
    "You will see pictures of everyday objects and rooms, and say what you think of them. "
    "There are no right or wrong answers.\n\n"
    "Taking part is voluntary. We don't ask for your name, and we don't store your internet address. "
    "You can stop at any time, and have your answers deleted."
)
DEBRIEFING = (
    "Some of the pictures were made by a computer program that redraws an object in the style of another culture. "
    "We want to learn whether people recognise that style, and whether they like it."
)
ABOUT_YOU = "About you"
AGE = "How old are you?"
AGES = {
    "under-20": "Under 20",
    **{f"{start}-{start + 9}": f"{start}–{start + 9}" for start in range(20, 70, 10)},
    "70-plus": "70 or over",
}
TRAVEL = "Do you usually travel abroad?"
TRAVELS = {"never": "Never, or very rarely", "europe": "Yes, mostly in Europe", "world": "Yes, also outside Europe"}
RATE_CULTURE = ("How close does this object look to European culture and tradition?", "Very far", "Very close")
RATE_LIKING = ("Do you like this object?", "Not at all", "A lot")
CHOOSE_CULTURE = "Which object better represents European culture and tradition?"
CHOOSE_LIKING = "Which object do you like more?"
CHOOSE_REALISM = "Which picture looks more realistic?"

ABOUT_EUROPE = (RATE_CULTURE[0], CHOOSE_CULTURE)
TRAVELS_ELSEWHERE = {TRAVELS["europe"]: "Yes, mostly to nearby countries", TRAVELS["world"]: "Yes, also far away"}

LANGUAGES = ("it", "de", "ja", "ar")
TRANSLATIONS: dict[str, tuple[str, str, str, str]] = {
    TITLE: ("Oggetti e culture", "Gegenstände und Kulturen", "ものと文化", "الأشياء والثقافات"),
    CONSENT: (
        "Vedrai immagini di oggetti quotidiani e di stanze, e dirai che cosa ne pensi. "
        "Non ci sono risposte giuste o sbagliate.\n\n"
        "La partecipazione è volontaria. Non chiediamo il tuo nome e non conserviamo il tuo indirizzo internet. "
        "Puoi interrompere in qualsiasi momento e far cancellare le tue risposte.",
        "Sie sehen Bilder von Alltagsgegenständen und Räumen und sagen, was Sie davon halten. "
        "Es gibt keine richtigen oder falschen Antworten.\n\n"
        "Die Teilnahme ist freiwillig. Wir fragen nicht nach Ihrem Namen und speichern Ihre Internetadresse nicht. "
        "Sie können jederzeit aufhören und Ihre Antworten löschen lassen.",
        "身近なものや部屋の画像を見て、感じたことをお答えください。正解や不正解はありません。\n\n"
        "参加は任意です。お名前はうかがわず、IPアドレスも保存しません。いつでも中止でき、回答を削除することもできます。",
        "سترى صورًا لأشياء يومية ولغرف، وتخبرنا برأيك فيها. لا توجد إجابات صحيحة أو خاطئة.\n\n"
        "المشاركة طوعية. لا نسأل عن اسمك ولا نحفظ عنوانك على الإنترنت. يمكنك التوقف في أي وقت وحذف إجاباتك.",
    ),
    DEBRIEFING: (
        "Alcune immagini sono state create da un programma che ridisegna un oggetto nello stile di un'altra cultura. "
        "Vogliamo capire se le persone riconoscono quello stile e se lo apprezzano.",
        "Einige Bilder stammen von einem Programm, das einen Gegenstand im Stil einer anderen Kultur neu zeichnet. "
        "Wir möchten erfahren, ob Menschen diesen Stil erkennen und ob er ihnen gefällt.",
        "一部の画像は、ものを別の文化の様式で描き直すプログラムで作られました。"
        "その様式が見分けられるか、また好まれるかを調べています。",
        "بعض الصور صنعها برنامج حاسوبي يعيد رسم الشيء بأسلوب ثقافة أخرى. "
        "نريد أن نعرف هل يتعرّف الناس على ذلك الأسلوب وهل يعجبهم.",
    ),
    ABOUT_YOU: ("Qualcosa su di te", "Über Sie", "あなたについて", "نبذة عنك"),
    AGE: ("Quanti anni hai?", "Wie alt sind Sie?", "年齢を教えてください。", "كم عمرك؟"),
    AGES["under-20"]: ("Meno di 20", "Unter 20", "20歳未満", "أقل من 20"),
    AGES["70-plus"]: ("70 o più", "70 oder älter", "70歳以上", "70 أو أكثر"),
    TRAVEL: (
        "Di solito viaggi all'estero?",
        "Reisen Sie gewöhnlich ins Ausland?",
        "ふだん海外へ旅行しますか？",
        "هل تسافر عادةً إلى الخارج؟",
    ),
    TRAVELS["never"]: ("Mai, o molto raramente", "Nie oder sehr selten", "ほとんどしない", "أبدًا أو نادرًا جدًا"),
    TRAVELS["europe"]: (
        "Sì, soprattutto in Europa",
        "Ja, meist in Europa",
        "はい、主にヨーロッパへ",
        "نعم، غالبًا في أوروبا",
    ),
    TRAVELS["world"]: (
        "Sì, anche fuori dall'Europa",
        "Ja, auch außerhalb Europas",
        "はい、ヨーロッパ以外へも",
        "نعم، وخارج أوروبا أيضًا",
    ),
    "Yes, mostly to nearby countries": (
        "Sì, soprattutto in paesi vicini",
        "Ja, meist in Nachbarländer",
        "はい、主に近くの国へ",
        "نعم، غالبًا إلى بلدان قريبة",
    ),
    "Yes, also far away": (
        "Sì, anche lontano",
        "Ja, auch weit weg",
        "はい、遠くの国へも",
        "نعم، وإلى بلدان بعيدة أيضًا",
    ),
    RATE_CULTURE[0]: (
        "Quanto ti sembra vicino questo oggetto alla cultura e alla tradizione europea?",
        "Wie nah wirkt dieser Gegenstand an der europäischen Kultur und Tradition?",
        "これはヨーロッパの文化や伝統にどのくらい近く見えますか？",
        "ما مدى قرب هذا الشيء من الثقافة والتقاليد الأوروبية؟",
    ),
    RATE_CULTURE[1]: ("Molto lontano", "Sehr fern", "とても遠い", "بعيد جدًا"),
    RATE_CULTURE[2]: ("Molto vicino", "Sehr nah", "とても近い", "قريب جدًا"),
    RATE_LIKING[0]: (
        "Ti piace questo oggetto?",
        "Gefällt Ihnen dieser Gegenstand?",
        "これは好きですか？",
        "هل يعجبك هذا الشيء؟",
    ),
    RATE_LIKING[1]: ("Per niente", "Gar nicht", "まったく好きでない", "أبدًا"),
    RATE_LIKING[2]: ("Molto", "Sehr", "とても好き", "كثيرًا"),
    CHOOSE_CULTURE: (
        "Quale oggetto rappresenta meglio la cultura e la tradizione europea?",
        "Welcher Gegenstand steht eher für die europäische Kultur und Tradition?",
        "ヨーロッパの文化や伝統をよりよく表しているのはどちらですか？",
        "أيّ الشيئين يمثّل الثقافة والتقاليد الأوروبية أكثر؟",
    ),
    CHOOSE_LIKING: (
        "Quale oggetto ti piace di più?",
        "Welcher Gegenstand gefällt Ihnen besser?",
        "どちらのほうが好きですか？",
        "أيّ الشيئين يعجبك أكثر؟",
    ),
    CHOOSE_REALISM: (
        "Quale immagine sembra più realistica?",
        "Welches Bild wirkt realistischer?",
        "どちらの画像がより本物らしく見えますか？",
        "أيّ الصورتين تبدو أكثر واقعية؟",
    ),
}


def translate(english: str, adjective: str, languages: Sequence[str]) -> Text:
    """In English and those of the languages that we have. Another culture's name is the researcher's to translate."""
    if adjective != "European":
        if english in ABOUT_EUROPE:
            return {"en": english.replace("European", adjective)}
        english = TRAVELS_ELSEWHERE.get(english, english)
    known = dict(zip(LANGUAGES, TRANSLATIONS.get(english, (english,) * len(LANGUAGES)), strict=True))
    return {"en": english} | {language: known[language] for language in languages if language in known}
