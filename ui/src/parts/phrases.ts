/** What the page says to visitors, in the languages in which factwalk answers. */

const LANGUAGES = ["de", "es", "fr"];

// prettier-ignore
const PHRASES = {
  "Ask a question…": ["Stellen Sie eine Frage …", "Haz una pregunta…", "Posez une question…"],
  "Ask a follow-up…": ["Fragen Sie weiter …", "Sigue preguntando…", "Posez une autre question…"],
  "Ask": ["Fragen", "Preguntar", "Envoyer"],
  "Question": ["Frage", "Pregunta", "Question"],
  "What would you like to know?": ["Was möchten Sie wissen?", "¿Qué quieres saber?", "Que voulez-vous savoir ?"],
  "Conversations are kept for {}, and the operator can read them.": [
    "Gespräche werden {} gespeichert, und der Betreiber kann sie lesen.",
    "Las conversaciones se guardan durante {}, y el responsable puede leerlas.",
    "Les conversations sont conservées {}, et le responsable peut les lire.",
  ],
  "Stop": ["Anhalten", "Detener", "Arrêter"],
  "Retry": ["Erneut fragen", "Reintentar", "Réessayer"],
  "Try again": ["Erneut versuchen", "Reintentar", "Réessayer"],
  "Copy": ["Kopieren", "Copiar", "Copier"],
  "Copied": ["Kopiert", "Copiado", "Copié"],
  "Good answer": ["Gute Antwort", "Buena respuesta", "Bonne réponse"],
  "Bad answer": ["Schlechte Antwort", "Mala respuesta", "Mauvaise réponse"],
  "Looking it up": ["Ich sehe nach", "Buscando", "Recherche en cours"],
  "Waiting: number {} in the queue": ["Warten: Platz {} in der Reihe", "En espera: puesto {} en la cola", "En attente : place {} dans la file"],
  "Stopped before an answer.": ["Vor der Antwort angehalten.", "Detenido antes de responder.", "Arrêté avant la réponse."],
  "Taken as:": ["Verstanden als:", "Entendido como:", "Compris comme :"],
  "Grounded in {}": ["Belegt durch {}", "Basado en {}", "Fondé sur {}"],
  "the graph": ["die Daten", "los datos", "les données"],
  "1 fact": ["1 Fakt", "1 dato", "1 fait"],
  "{} facts": ["{} Fakten", "{} datos", "{} faits"],
  "1 passage": ["1 Textstelle", "1 pasaje", "1 passage"],
  "{} passages": ["{} Textstellen", "{} pasajes", "{} passages"],
  "1 row": ["1 Zeile", "1 fila", "1 ligne"],
  "{} rows": ["{} Zeilen", "{} filas", "{} lignes"],
  "{} values": ["{} Werte", "{} valores", "{} valeurs"],
  "Not grounded: from the model’s memory": ["Nicht belegt: aus dem Gedächtnis des Modells", "Sin respaldo: de la memoria del modelo", "Non fondé : de la mémoire du modèle"],
  "Not grounded: unsure what is meant": ["Nicht belegt: unklar, was gemeint ist", "Sin respaldo: la pregunta no está clara", "Non fondé : la question est ambiguë"],
  "Not grounded: no answer was found": ["Nicht belegt: keine Antwort gefunden", "Sin respaldo: no se encontró respuesta", "Non fondé : aucune réponse trouvée"],
  "A limit cut this result, so there may be more.": ["Das Ergebnis wurde gekürzt; es kann mehr geben.", "El resultado se recortó; puede haber más.", "Le résultat a été tronqué ; il peut y en avoir plus."],
  "Which do you mean?": ["Was meinen Sie?", "¿A qué te refieres?", "Que voulez-vous dire ?"],
  "Which “{}” do you mean?": ["Was meinen Sie mit „{}“?", "¿A qué «{}» te refieres?", "De quel « {} » s’agit-il ?"],
  "Other readings": ["Andere Lesarten", "Otras lecturas", "Autres lectures"],
  "Reading": ["Lesart", "Lectura", "Lecture"],
  "Facts": ["Fakten", "Datos", "Faits"],
  "Passages": ["Textstellen", "Pasajes", "Passages"],
  "What this rests on": ["Worauf das beruht", "En qué se basa", "Sur quoi cela repose"],
  "Steps": ["Schritte", "Pasos", "Étapes"],
  "Save as CSV": ["Als CSV speichern", "Guardar como CSV", "Enregistrer en CSV"],
  "New conversation": ["Neues Gespräch", "Nueva conversación", "Nouvelle conversation"],
  "Conversations": ["Gespräche", "Conversaciones", "Conversations"],
  "Older…": ["Ältere …", "Anteriores…", "Plus anciennes…"],
  "Rename, export or delete": ["Umbenennen, exportieren oder löschen", "Renombrar, exportar o eliminar", "Renommer, exporter ou supprimer"],
  "Rename": ["Umbenennen", "Renombrar", "Renommer"],
  "Title": ["Titel", "Título", "Titre"],
  "Export as {}": ["Als {} exportieren", "Exportar como {}", "Exporter en {}"],
  "Delete": ["Löschen", "Eliminar", "Supprimer"],
  "Keep it": ["Behalten", "Conservar", "Conserver"],
  "Delete for good": ["Endgültig löschen", "Eliminar para siempre", "Supprimer définitivement"],
  "This conversation was deleted, or has expired.": ["Dieses Gespräch wurde gelöscht oder ist abgelaufen.", "Esta conversación se eliminó o ha caducado.", "Cette conversation a été supprimée ou a expiré."],
  "Show the sidebar": ["Seitenleiste zeigen", "Mostrar la barra lateral", "Afficher le panneau"],
  "Hide the sidebar": ["Seitenleiste ausblenden", "Ocultar la barra lateral", "Masquer le panneau"],
  "Light theme": ["Helles Design", "Tema claro", "Thème clair"],
  "Dark theme": ["Dunkles Design", "Tema oscuro", "Thème sombre"],
  "Close": ["Schließen", "Cerrar", "Fermer"],
  "The server cannot be reached.": ["Der Server ist nicht erreichbar.", "No se puede conectar con el servidor.", "Le serveur est injoignable."],
  "The connection was lost before the answer came.": ["Die Verbindung brach vor der Antwort ab.", "Se perdió la conexión antes de la respuesta.", "La connexion a été perdue avant la réponse."],
};

let spoken = -1;

/** Any other language leaves the page in English. */
export function speak(language: string): void {
  spoken = LANGUAGES.indexOf(language);
  document.documentElement.lang = LANGUAGES[spoken] ?? "en";
}

export function say(phrase: keyof typeof PHRASES, filling: string | number = ""): string {
  return (PHRASES[phrase][spoken] ?? phrase).replace("{}", () => `${filling}`);
}

export function sayDays(days: number): string {
  const [amount, unit] =
    days >= 1 ? [days, "day"] : days * 24 >= 1 ? [days * 24, "hour"] : [days * 1440, "minute"];
  const language = document.documentElement.lang;
  return amount.toLocaleString(language, {
    style: "unit",
    unit,
    unitDisplay: "long",
    maximumFractionDigits: 1,
  });
}
