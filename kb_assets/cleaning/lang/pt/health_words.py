"""The vocabulary of health in Brazilian Portuguese, written as the cues of a `Rule`."""

DISEASES = """
    diabete diabetic@ hipertensao hipertens@ pressao_alta cancer tumor tumores neoplasia carcinoma
    leucemia linfoma melanoma metastase hiv aids soropositiv@ sifilis gonorreia hpv herpes hepatite cirrose
    tuberculose hanseniase pneumonia bronquite asma asmatic@ enfisema dpoc sinusite rinite amigdalite otite
    faringite conjuntivite meningite gastrite gastroenterite apendicite pancreatite dermatite tendinite bursite
    labirintite endometriose osteoporose escoliose trombose esclerose psoriase
    cefaleia enxaqueca hernia tunel_do_carpo ler_dort dort lupus anemia hemofilia
    hipotireoidismo hipertireoidismo obesidade celiac@ doenca_de_crohn chikungunya zika malaria catapora sarampo
    caxumba virose infarto infartou enfarte avc aneurisma arritmia cardiopata embolia epilepsia
    epileptic@ convulsao convulsoes alzheimer parkinson demencia glaucoma catarata miopia daltonic@ daltonismo
    depressao depressiv@ esquizofrenia esquizofrenic@ psicose bipolaridade burnout anorexia bulimia autismo
    autista asperger tdah dislexia dislexic@ discalculia alcoolismo alcoolatra dependente_quimic@ overdose
    dependencia_quimica suicidio automutilacao cadeirante paraplegic@ tetraplegic@ paralisia_cerebral amputad@
    amputacao surdez cegueira baixa_visao perda_auditiva nanismo gravida gravidez gestante engravidou
    engravidei eclampsia puerpera natimorto aborto_espontaneo perdeu_o_bebe deu_a_luz cesarea cesariana
    quimioterapia quimio radioterapia hemodialise dialise cateterismo marcapasso marca_passo laqueadura
    insuficiencia_renal insuficiencia_cardiaca calculo_renal pedra_no_rim pedra_nos_rins infeccao_urinaria
    intoxicacao_alimentar intolerancia_a_lactose intolerante_a_lactose diarreia hemorragia ulcera mioma insonia
    sindrome_do_panico sindrome_de_down crise_de_panico ataque_de_panico crise_de_ansiedade tratamento_medico
    alzaimer espondilite espondilose epicondilite tenossinovite sinovite fascite diverticulite colite cistite
    nefrite flebite laringite bronquiolite encefalite mastite gengivite periodontite
    condromalacia distrofia fibrose isquemia angina apneia vitiligo urticaria candidiase clamidia leptospirose
    toxoplasmose hemorroida varizes infertilidade menopausa microcefalia hidrocefalia traumatismo sepse
    esperando_bebe esperando_um_bebe esperando_um_filho crise_nervosa surto_psicotico esgotamento_nervoso
    usuari@_de_drogas falciforme hiperativ@ superdotacao
    desnutricao bariatrica curetagem fertilizacao_in_vitro ideacao_suicida espectro_autista visao_monocular
"""
ENDINGS = "*ectomia *plastia *opatia *algia *sarcoma *cardia *plegia *ostomia *glicemia *artrose *artrite"
MEDICINES = """
    insulina metformina glifage ozempic mounjaro enalapril captopril atenolol hidroclorotiazida
    anlodipino levotiroxina puran sertralina escitalopram citalopram venlafaxina
    bupropiona amitriptilina rivotril zolpidem quetiapina risperidona olanzapina haloperidol
    carbonato_de_litio ritalina venvanse metilfenidato carbamazepina gardenal depakene pregabalina gabapentina
    morfina tramadol codeina canabidiol varfarina prednisona dipirona ibuprofeno
    paracetamol tamoxifeno antidepressivo ansiolitico antibiotico anticoncepcional antirretroviral
    anticoagulante corticoide tarja_preta
    *zepam *zepan *zolam *zolan *xetina *sartana *cilina *micina *floxacino *statina *prazol *umabe
"""
CARE = """
    cirurgia internacao uti fisioterapia psicoterapia terapia fonoaudiologia transfusao desintoxicacao
    clinica_de_reabilitacao clinica_de_recuperacao reabilitacao_profissional caps raio_x radiografia
    pre_natal biopsia transplante tomografia ressonancia mamografia endoscopia colonoscopia ultrassom
    ultrassonografia hemograma eletrocardiograma protese parto gestacao pronto_socorro tratamento_de_canal
"""
SPECIALISTS = """
    fono psiquiatra psicolog@ oncologista cardiologista neurologista ortopedista endocrinologista ginecologista
    obstetra neuropediatra infectologista urologista reumatologista nefrologista pneumologista dermatologista
"""
# Diseases share these endings with ordinary words, so they count only straight after "has".
DOUBTFUL_ENDINGS = (
    "*atite *inite *onite *enite *ulite *olite *trite *gite *stite *ose *emia *iase *oma *fobia *patia"
)
ORDINARY = "close idioma diploma aroma sintoma academia pandemia simpatia empatia"
COMPLAINTS = """
    covid coronavirus dengue gripe febre infeccao inflamacao alergia ansiedade fratura lesao entorse luxacao
    influenza h9n9 sangramento refluxo estresse mal_estar pressao_baixa intoxicacao sindrome sequela tontura vomito
    nausea colica falta_de_ar tosse nodulo cisto carie queimadura aborto derrame tea toc tod ist dst comorbidade
    restricao_alimentar reacao_alergica ferimento ferida inchaco vicio seletividade_alimentar
    problema_de_saude problemas_de_saude colesterol mobilidade_reduzida cadeira_de_rodas aparelho_auditivo muleta
"""
# Payroll speaks of these as kinds of leave, with nobody in mind.
KINDS_OF_ILLNESS = "doenca enfermidade deficiencia invalidez incapacidade"
ORGANS = """
    ligamento menisco tendao vertebra vesicula apendice utero ovario prostata pancreas intestino figado pulmao
    rins tireoide medula retina cornea femur tibia clavicula tornozelo joelho lombar cervical
"""
