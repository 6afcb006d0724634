"""Parts of speakers' names that are ordinary words, as in `Water Team Lead`. The lists are model-written.

A dictionary would not do, since it holds `john` and `peter`. A word that is not listed here is hidden.
"""

from lexicons.words import word_set

# Roles, sectors and kinds of place, in English, French, Spanish, Portuguese, Swahili, Kreyòl and Arabic.
WORK_WORDS = word_set(
    """admin administrator adviser advisor agent analyst assistant boss chair chairman chairperson chief clerk
    cleaner coordinator counsellor deputy director doctor driver engineer expert focal guard head inspector
    intern lead leader manager mechanic medic member midwife mobiliser monitor nurse officer operator partner
    pharmacist pilot plumber police president representative secretary senior junior specialist staff
    storekeeper supervisor teacher technician trainer translator volunteer warden worker
    agency association base branch bureau cluster committee community company council crew department desk
    division government group hub ministry mission network office operation organisation organization
    programme program project sector section service support task force team unit union
    aid ambulance animal assessment blanket borehole care cash child children cholera clean communication
    construction control data disaster distribution drug duty education electricity emergency energy
    evacuation family feedback finance fire first fleet flood food fuel gender health help hotline hygiene
    information kit latrine legal livelihood livestock logistics maintenance malaria media medical medicine
    mobile money mother nutrition outreach phone point power procurement protection public pump radio rapid
    red cross crescent refugee registration relief repair report rescue response safety sanitation search
    security seed shelter shift social supply supplies tank tent toilet transport truck vaccine
    vaccination wash waste water welfare woman women work youth day night main new old local national
    area block border bridge camp center centre church city clinic county district farm field gate home
    hospital house kitchen market mosque parish pharmacy port post region regional river road school
    settlement shop site station store town village ward warehouse well zone
    chauffeur chef comite coordinateur coordinatrice directeur directrice docteur equipe infirmier infirmiere
    ingenieur medecin responsable superviseur abri assainissement croix rouge eau ecole hopital logistique
    nourriture pompe sante secours securite terrain urgence vivres
    agua albergue alimentos coordinador coordinadora enfermera equipo escuela jefe logistica medico salud
    abrigo comida coordenador enfermeira equipa escola motorista saude
    afisa afya chakula daktari dereva hospitali kambi kijiji kiongozi maji mkuu mratibu muuguzi mwalimu
    mwenyekiti shule timu
    chofe dlo dokte ekip enfimye kan komite lasante lekol lopital manje responsab
    فريق قائد مدير منسق مسؤول مشرف سائق طبيب ممرض ممرضة مهندس لجنة مكتب مركز مخيم مدرسة مستشفى
    ماء الماء مياه المياه صحة الصحة غذاء الغذاء اغاثة الاغاثة المخيم الفريق الطوارئ"""
)
# Real names that are far more often ordinary words, when they are written in small letters.
EVERYDAY_NAMES = word_set(
    """hope mark bill gift happy lucky peace sunday monday friday black brown green white long young rich
    best good little small strong cook hill hall stone wood rice price page king blanc petit"""
)
