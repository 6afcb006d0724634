"""The headings under which people put each of our columns. The lists are model-written."""

import unicodedata

# Best first. Case, accents, spaces and punctuation do not count.
SYNONYMS = {
    "text": "message text, message body, message, body, sms, sms text, text message, msg, content, "
    "message content, texte, texte du message, contenu, contenu du message, texto, mensaje, mensagem, "
    "ujumbe, mesaj, tèks, fariin, farriin, fariinta, saƙo, sako, obubaka, መልእክት, መልዕክት, повідомлення, текст, "
    "сообщение, বার্তা, संदेश, الرسالة, النص, نص الرسالة, رسالة, نص, المحتوى, tweet, messages, texts",
    "id": "external id, message id, msg id, sms id, sid, message sid, message uuid, uuid, line id, "
    "identifier, identifiant, identifiant du message, المعرف, معرف الرسالة",
    "sender": "from, from number, sender number, sender phone, phone, phone number, msisdn, mobile, "
    "mobile number, telephone, tel, urn value, urn, urn tel, anon value, phone no, telephone number, "
    "contact number, phone numbers, expéditeur, numéro de l'expéditeur, numéro de téléphone, n° de tél, "
    "remitente, teléfono, número de teléfono, remetente, telefone, simu, namba ya simu, nambari ya simu, "
    "mtumaji, telefòn, nimewo telefòn, taleefan, telefoon, lambar waya, essimu, ስልክ, ስልክ ቁጥር, телефон, "
    "номер телефону, відправник, ফোন, फोन, المرسل, رقم المرسل, الهاتف, رقم الهاتف, الجوال, رقم الجوال",
    "sent_at": "sent date, date sent, sent on, date time, timestamp, date, received at, received on, "
    "date received, received, created at, created on, date created, message date, date and time, date utc, "
    "time utc, timestamp utc, date et heure, date heure, date de réception, date d'envoi, reçu le, "
    "envoyé le, horodatage, horodateur, fecha, fecha y hora, data e hora, tarehe, dat, taariikh, taariikhda, "
    "kwanan wata, olunaku, ቀን, дата, তারিখ, तारीख, दिनांक, التاريخ, تاريخ, التاريخ والوقت, تاريخ الإرسال, "
    "تاريخ الاستلام, time",
    "place": "location, district, commune, village, town, lieu, localité, localisation, ville, lugar, "
    "localidad, distrito, mahali, eneo, wilaya, kijiji, kote, komin, goobta, degmo, degmada, wuri, ekifo, "
    "ቦታ, ወረዳ, місце, স্থান, स्थान, المكان, الموقع, المنطقة",
    "categories": "category, labels, label, topics, categorie, categoria, categorias, kategori, категорія, "
    "الفئات, الفئة, التصنيف",
    "category": "categories, category name, topic, label, categorie, categoria, kategori, категорія, الفئة, "
    "التصنيف",
    "translation": "translated text, translated, english translation, english text, text en, traduction, "
    "traducción, tradução, tafsiri, tradiksyon, turjumaad, fassara, ትርጉም, переклад, الترجمة",
    "language": "lang, language code, langue, idioma, lugha, luqad, harshe, olulimi, ቋንቋ, мова, اللغة",
    "keyword": "keywords, word, words, term, terms, phrase, mot cle, mots cles, palabra clave, "
    "palabras clave, palavra chave, كلمة مفتاحية, الكلمة المفتاحية, الكلمات المفتاحية, الكلمة",
    "strength": "keyword strength, keyword type, force, القوة",
    "name": "nom, nombre, jina, الاسم, title, titre",
    "parent": "parent category, parent name, catégorie parente, الفئة الأم",
    "definition": "description, definicion, التعريف",
    "restricted": "is restricted, sensitive, confidential, confidentiel, سري",
    "keywords": "keyword, mots cles, palabras clave, الكلمات المفتاحية",
    "urgent": "is urgent, urgente, عاجل",
    "prompt": "question, poll question, poll",
    "reply": "answer, response, reponse, respuesta, text, message",
    "off_topic": "is off topic",
    "time": "timestamp, date time, sent at, date, created at",
    "speaker": "author, user, user name, nick, nickname, sender, from, name",
    "reply_to": "in reply to, parent, parent id, replies to",
    "chat": "chat id, channel, room, conversation",
}
# A column of times of day, beside one of days.
CLOCKS = "time, heure, hora, saa, lè, час, الوقت, الساعة"


def fold(heading: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", heading[:100]).casefold()))


SPELLINGS = {name: [fold(word) for word in (name, *words.split(","))] for name, words in SYNONYMS.items()}
KNOWN_SPELLINGS = {spelling for spellings in SPELLINGS.values() for spelling in spellings}
CLOCK_SPELLINGS = set(map(fold, CLOCKS.split(",")))
