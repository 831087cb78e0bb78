"""What OpenDocument's texts, spreadsheets and presentations share: paragraphs, lists, tables and frames."""
