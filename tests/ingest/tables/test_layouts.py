"""Each export holds one incoming message, and most also hold a reply of ours."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from ingest.tables.kinds import category_lists
from ingest.tables.reader import Upload, read_table

NUMBER, TEXT, LOCAL, MILLISECONDS = "+256701234567", "Our well is dry", "2026-05-20 09:15:00", 1779257700000
HEX = TEXT.encode("utf-16-be").hex().upper()
EXPORTS = {
    "Twilio": "From,To,Body,SentDate,AccountSid,Sid,Direction\n"
    f"{NUMBER},8500,{TEXT},2026-05-19T23:15:00-07:00,AC1,SM1,inbound\n"
    f"8500,{NUMBER},Noted,,AC1,SM2,outbound-api\n",
    "RapidPro, older": "Date,Contact,Contact Type,Name,Contact UUID,Direction,Text\n"
    f"{LOCAL},{NUMBER},tel,Ann,c1,Incoming,{TEXT}\n{LOCAL},{NUMBER},tel,Ann,c1,Outgoing,Noted\n",
    "FrontlineSMS 1": "Message Type,Message Status,Message Date,Message Content,"
    "Sender Number,Recipient Number\n"
    f"Received,Received,{LOCAL},{TEXT},{NUMBER},8500\nSent,Delivered,{LOCAL},Noted,8500,{NUMBER}\n",
    "FrontlineSMS 2": "DatabaseID,Source Name,Source Mobile,Destination Name,Destination Mobile,"
    "Text,Date Created\n"
    f"4,Ann,{NUMBER},,[],{TEXT},{LOCAL}.0\n5,,,[Ann],[{NUMBER}],Noted,{LOCAL}.0\n",
    "FrontlineSMS 2, older": "DatabaseID,Source,Destination,Text,Date Created\n"
    f"4,{NUMBER},null,{TEXT},{LOCAL}\n5,null,{NUMBER},Noted,{LOCAL}\n",
    "Gammu": "UpdatedInDB,ReceivingDateTime,Text,SenderNumber,UDH,TextDecoded,ID\n"
    f"2026-05-21 10:00:00,{LOCAL},{HEX},{NUMBER},,{TEXT},1\n",
    "Gammu, not decoded": f"receivingdatetime,text,sendernumber,udh\n{LOCAL},{HEX},{NUMBER},\n",
    "Gammu, in parts": "ReceivingDateTime,SenderNumber,UDH,TextDecoded\n"
    f"{LOCAL},{NUMBER},0500037F0202,is dry\n{LOCAL},{NUMBER},0500037F0201,Our well \n",
    "Android CSV": f"_id,address,date,date_sent,type,body\n"
    f"1,{NUMBER},{MILLISECONDS},0,1,{TEXT}\n2,{NUMBER},1,0,2,Noted\n",
    "Android JSON Lines": f'{{"address": "{NUMBER}", "date": "{MILLISECONDS}", '
    f'"type": "1", "body": "{TEXT}"}}\n'
    f'{{"address": "{NUMBER}", "date": "{MILLISECONDS}", "type": "5", "body": "Noted"}}\n',
    "Android XML": f'<?xml version="1.0"?>\n<!-- A backup -->\n<smses>'
    f'<sms address="{NUMBER}" date="{MILLISECONDS}" '
    f'type="1" body="{TEXT}" subject="null"/><mms address="{NUMBER}" msg_box="2"><parts>'
    '<part ct="text/plain" text="Noted"/></parts></mms></smses>',
    "Android XML, in elements": f"<allsms>\n<sms>\n<address>{NUMBER}</address><date>{MILLISECONDS}</date>"
    f"<type>1</type><body>{TEXT}</body>\n</sms>\n</allsms>",
    "KoboToolbox": "start;Your name;about/phone_number;What would you tell us?;_id;_submission_time;_notes\n"
    f"2026-05-20T09:01;Ann Auma;{NUMBER};{TEXT};77;2026-05-20T06:15:00;checked by us on a Monday\n",
    "Ushahidi 3": "Post ID,Survey,Post Date (UTC),Contact,Title,Description,Unstructured Description\n"
    f"3,Reports,2026-05-20 06:15:00,{NUMBER},Well,,{TEXT}\n",
    "another list": f"Type,Phone,Date,Message\nReceived,{NUMBER},{LOCAL},{TEXT}\nSent,{NUMBER},,Noted\n",
}


def read(content):
    return read_table(
        Upload("export", content.encode()), ("text",), ("id", "sender", "sent_at", "categories")
    )


@pytest.mark.parametrize("product", EXPORTS)
def test_an_export_gives_its_incoming_messages_with_their_senders_and_dates(product):
    table = read(EXPORTS[product])
    assert (table.column("text"), table.column("sender")) == ([TEXT], [NUMBER])
    assert table.dates("sent_at", ZoneInfo("Africa/Kampala")) == [datetime(2026, 5, 20, 6, 15, tzinfo=UTC)]
    assert table.outgoing_count == EXPORTS[product].count("Noted")


@pytest.mark.parametrize(
    "content",
    [
        '#,INCIDENT TITLE,DESCRIPTION,CATEGORY\n1,Tap,Tap &amp; tank,"Water, Repairs, "\n',
        "Post Date (UTC),Title,Categories.0,Categories.1\n,Tap & tank,Water,Repairs\n",
    ],
)
def test_ushahidis_labels_are_a_list(content):
    table = read(content)
    assert table.column("text") == ["Tap & tank"]
    assert category_lists(table.column("categories")) == [["Water", "Repairs"]]


def test_gammus_sent_items_are_all_ours():
    assert not len(read(f"SendingDateTime,DestinationNumber,TextDecoded\n{LOCAL},{NUMBER},Noted\n"))


def test_an_android_backup_may_spell_what_xml_forbids():
    table = read(
        '<?xml version="1.0"?><smses><sms address="1" type="1" body="a&#10;&#0;&#55357;&#56832;"/></smses>'
    )
    assert table.column("text") == ["a\n😀"]


@pytest.mark.parametrize(
    ("heading", "scheme", "sender"),
    [
        ("URN Value", "tel", "772555111"),
        ("URN Value", "whatsapp", "whatsapp:772555111"),
        ("Anon Value", "tel", "Contact 772555111"),
    ],
)
def test_only_rapidpros_tel_is_a_phone_number(heading, scheme, sender):
    table = read(f"Contact UUID,URN Scheme,{heading},Text\nc1,{scheme},772555111,hello\n")
    assert table.column("sender") == [sender]
