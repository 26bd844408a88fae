"""The vocabulary that the rules share, in lower case."""


def words(text: str) -> frozenset[str]:
    """A set from a list with spaces between the items; `+` stands for a space inside one."""
    return frozenset(word.replace("+", " ") for word in text.split())


# Stems: they count inside compounds and with any ending.
PASSWORD = words("""
    password passwd passphrase passcode pass+phrase passwort passwört kennwort mot+de+passe
    mots+de+passe phrase+secrète phrase+de+passe contraseña contrasena contrasenya senha palavra-passe
    parola parolă wachtwoord hasło haslo hasła hasłem şifre sifre парол лозинк lozink heslo heslem
    jelszó jelszav lösenord passord adgangskode kodeord salasana slaptažod κωδικ סיסמ كلمة+المرور
    كلمة+السر كلمة+مرور كلمة+سر رمز+عبور گذرواژه पासवर्ड পাসওয়ার্ড mật+khẩu kata+sandi kata+laluan
    รหัสผ่าน 密码 密碼 口令 パスワード パスフレーズ 暗証番号 비밀번호 패스워드 암호 비번
""")
# These count only as a word, or as a whole part of a name: `DB_PASS`, but not `bypass`.
SHORT_PASSWORD = words("pass pwd pw psw pswd mdp psk pin пасс пин пін clave sandi")
JOINED_PASSWORD = words("""
    requirepass masterauth storepass keypass srcstorepass deststorepass sshpass dbpass rootpw bindpw
    dbpwd userpass adminpass rootpass authpass auth_pass rediscli_auth
""")
SECRET = words("""
    secret token apikey accesskey authkey appkey masterkey privatekey licensekey credential секрет токен
    jeton geheimnis segredo segreto sekret 密钥 秘钥 密鑰 金鑰 令牌
    トークン シークレット 秘密鍵 apiキー アクセスキー 토큰 시크릿
""")
KEY = words(
    "key auth ключ schlüssel clé clef llave chave chiave sleutel klucz klíč anahtar nyckel khóa kunci مفتاح キー 키"
)
NAMES = PASSWORD | SHORT_PASSWORD | JOINED_PASSWORD | SECRET | KEY
# After these comes an account's name, and then perhaps its password.
LOGIN = words("""
    login log+in logs+in logged+in logon log+on log+into sign+in signin creds credentials account
    basic+auth логин логін учётк учетк креды доступ войти вход заходи zugang anmeld einloggen
    identifiants connecte credencia credenziali accedi acceso acesso inlog logowani giriş 账号 帐号 账户 登录
    ログイン 認証情報 계정 로그인
""")

# `api key` is a secret, `cache key` is not, and `key` alone is one only if its value is plainly random.
SECRET_QUALIFIERS = words("""
    api access secret private priv auth app application master signing sign encryption encrypt crypto
    license licence client account admin service subscription shared session hmac jwt aes webhook deploy
    consumer sas write ingest integration recovery unseal preshared server basic activation root
""")
PUBLIC_QUALIFIERS = words("""
    public pub publishable idempotency page next prev continuation cancellation cursor max min num total
    публичный открытый öffentliche öffentlicher pública publique pubblica publiczny
""")
INDEX_QUALIFIERS = words(
    "cache primary foreign partition sort gpg pgp host object row routing project issue site dedup lock"
)
# A name or phrase that goes on with one of these is about a secret, and does not hold one.
ATTRIBUTES = words("""
    id ids hash hashes hashed hashing hasher digest file files path dir name names url uri endpoint ref
    arn type kind length len size min max count limit policy policies rule rules regex pattern field
    fields label input prompt hint placeholder reset expiry expiration expires ttl timeout lifetime age
    rotation manager store storage provider env var variable header prefix format algorithm encoder
    encoding encryption method version fingerprint thumbprint error message page form screen strength
    validation validator check required enabled authentication command cmd helper usage budget bucket
    column flow stdin source location mode handling complexity requirements change bug ticket
""")

# What stands in a value's place without being one: types, states, stores, and the defaults that manuals print.
NOT_VALUES = words("""
    true false yes no on off none null nil undefined empty blank unset default auto string str text
    bytes number int integer boolean bool object any char varchar optional value values val input prompt
    stdin env environment file user username login name admin root guest test tests testing demo dev
    local localhost postgres postgresql mysql mariadb redis mongo rabbitmq minio minioadmin elastic
    keycloak grafana airflow foo bar baz foobar bearer basic digest token tokens key keys hash plain
    plaintext cleartext hidden unknown same different other wrong right correct incorrect invalid valid
    weak strong short long simple complex random unique secure insecure safe unsafe private public
    mandatory necessary unnecessary temporary permanent stale fresh old new gone lost known forgotten
    given written shown sent kept set reset read taken chosen stolen broken here there below above
    elsewhere somewhere fine okay good bad enough present absent ready static dynamic constant numeric
    alphanumeric lowercase uppercase readonly separate obsolete current important irrelevant overwritten
    unused only again always never later today tomorrow yesterday instead anyway please first last next
    inherit include omit required data config settings vault bitwarden keepass keepassxc lastpass
    keychain keyring doppler passbolt dashlane gopass sops infisical bcrypt scrypt argon ldap kerberos
    oauth option flag argument parameter field column trust peer needed ask something anything nothing
    whatever everything everywhere what that this which yours mine ours theirs erforderlich geheim leer
    falsch requis obligatoire requerida obligatoria obrigatória obbligatoria verplicht wymagane
""")

# "The password *is* ...", "changed it *to* ...": the next word is the value.
LINKS = words("""
    is was be been it's its to now currently still just simply remains stays becomes became equals reads
    namely = : - -> => → — – это теперь сейчас такой такий был будет стал на це тепер зараз є ist lautet
    war jetzt nun auf heißt est c'est était sera devient désormais maintenant es era será ahora sigue
    siendo é agora fica è ora adesso nu luidt naar jest brzmi teraz je är er on este adalah là artık şu
    είναι هي هو היא
""")
# "The password is *in* ...", "the password *for* ...": the next word is a place or an owner.
PLACES = words("""
    in at from via under inside into of for on by see ask per since until after before commit user
    username account host server item entry named called version branch ticket than like through в во у
    до из от для через под см від з im bei aus von vom für unter über dans sur de du pour chez sous en
    del para desde no na do da em nel nella di su van voor op bij w we dla od z
""")
